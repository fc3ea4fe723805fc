"""Tells which LLVM made a module. LLVM reads the bitcode of earlier versions, but not that of later ones."""

import re
import struct

Version = tuple[int, int]
"""The major and the minor number. 22.0 is a snapshot from before the release 22.1, as AMD's compilers are."""

OWN_VERSION: Version = (22, 1)
"""Of the LLVM inside llvmlite."""

_MARK = "\n; Read from bitcode of LLVM "
_MARKED = re.compile(rf"{_MARK}(\d{{1,4}})\.(\d{{1,4}})")
_COMPILER = re.compile(r"lang version (\d{1,4})\.(\d{1,4})")
_WRAPPER_MAGIC = b"\xde\xc0\x17\x0b"
_IDENTIFICATION_START = b"BC\xc0\xde\x35\x14\0\0"
_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
_ABBREVIATION_BITS = 27
_UNABBREVIATED = 3
_MOST_CHARACTERS = 16


def older_producer(text: str) -> Version | None:
    """The LLVM that the module comes from, if it is known to be older than ours.

    In text, only the compiler versions in the metadata tell. The newest counts, since linked libraries may be older.
    """
    found = [marked] if (marked := _MARKED.search(text)) else _compilers(text)
    newest = max(((int(one[1]), int(one[2])) for one in found), default=OWN_VERSION)
    return newest if newest < OWN_VERSION else None


def _compilers(text: str) -> list[re.Match[str]]:
    return [one for one in _COMPILER.finditer(text) if text[text.rfind("\n", 0, one.start()) + 1] == "!"]


def with_producer(text: str, bitcode: bytes) -> str:
    """Adds a comment at the end of a disassembly whose metadata would mislead `older_producer`."""
    version = version_of(bitcode)
    if version is None or older_producer(text) == (version if version < OWN_VERSION else None):
        return text
    return f"{text}{_MARK}{version[0]}.{version[1]}\n"


def version_of(bitcode: bytes) -> Version | None:
    """Bitcode starts with a block whose first record is a string such as `LLVM19.1.7`. llvmlite does not give it."""
    start = struct.unpack_from("<I", bitcode, 8)[0] if bitcode.startswith(_WRAPPER_MAGIC) and len(bitcode) > 12 else 0
    if not bitcode.startswith(_IDENTIFICATION_START, start):
        return None
    # The block's length and the definition of one abbreviation come before the record.
    bits = int.from_bytes(bitcode[start + 12 : start + 64], "little") >> _ABBREVIATION_BITS

    def take(count: int) -> int:
        nonlocal bits
        bits, taken = divmod(bits, 1 << count)
        return taken

    def number() -> int:
        """Five bits at a time, with a sixth that says whether more follow."""
        return take(5) + (number() << 5 if take(1) else 0)

    if take(5) == _UNABBREVIATED:
        _, length = number(), number()
        name = "".join(chr(number() % 128) for _ in range(min(length, _MOST_CHARACTERS)))
    else:
        name = "".join(_CHARACTERS[take(6)] for _ in range(min(number(), _MOST_CHARACTERS)))
    found = re.match(r"LLVM(\d{1,4})\.(\d{1,4})", name)
    return (int(found[1]), int(found[2])) if found else None
