"""Names as people know them."""

from functools import lru_cache

import pycxxfilt

from ldslower.ir.lexer import unquote

# The demangler recurses on nested types, so a name of any length could overflow the stack.
_LONGEST_DEMANGLED = 16_384


def valid_text(text: str) -> str:
    """Spells out the bytes that are not UTF-8, which JSON cannot hold."""
    return text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def plain(name: str) -> str:
    """A name of the plan, without the quotes and escapes of IR. An alloca keeps its %."""
    return "%" + plain(name[1:]) if name.startswith("%") else valid_text(unquote(name))


@lru_cache(maxsize=1 << 16)
def demangled(name: str) -> str:
    text = plain(name)
    try:
        is_mangled = text.startswith("_Z") and len(text) <= _LONGEST_DEMANGLED
        return (pycxxfilt.itanium_demangle(text) if is_mangled else None) or text
    except ValueError:
        return text
