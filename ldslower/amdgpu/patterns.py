"""Finds the kernels that the user means by a glob."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TypeVar

from ldslower.errors import LowerError
from ldslower.ir.lexer import unquote
from ldslower.ir.names import demangled
from ldslower.options import Options

Setting = TypeVar("Setting")


@lru_cache(maxsize=1 << 14)
def _spellings(kernel: str) -> tuple[str, ...]:
    """The symbol, the demangled name, and that name without its result and its parameters."""
    symbol, whole = unquote(kernel), demangled(kernel)
    depth, stop = 0, len(whole)
    for index in reversed(range(len(whole))) if whole.endswith(")") else ():
        depth += (whole[index] == ")") - (whole[index] == "(")
        if not depth:
            stop = index
            break
    return symbol, whole, whole.removeprefix("void "), whole[:stop].removeprefix("void ")


def matches(pattern: str, kernel: str) -> bool:
    """A name that is given exactly matches too, although brackets mean something else in a glob."""
    return any(name == pattern or fnmatchcase(name, pattern) for name in _spellings(kernel))


def check_matched(flag: str, patterns: Iterable[str | None], kernels: Collection[str]) -> None:
    """A pattern that matches nothing is most likely a slip. None stands for all kernels."""
    for pattern in patterns:
        if pattern is not None and not any(matches(pattern, kernel) for kernel in kernels):
            # People leave out template arguments and namespaces, or copy the @ from the IR.
            wider = pattern.removeprefix("@"), f"{pattern}<*>", f"*::{pattern}", f"*::{pattern}<*>"
            meant = next((one for one in wider if any(matches(one, kernel) for kernel in kernels)), None)
            hint = f", but '{meant}' would" if meant else ""
            raise LowerError(f"the pattern '{pattern}' of {flag} matches no kernel{hint}")


def check_options(kernels: Collection[str], options: Options) -> None:
    flags = {"--launch": options.launches, "--dynamic-lds": options.dynamic_sizes}
    flags["--assume-launch"] = options.assumed_launches
    for flag, settings in () if options.ignore_unmatched else flags.items():
        check_matched(flag, (pattern for pattern, _ in settings), kernels)


def setting_for(kernel: str, settings: Iterable[tuple[str | None, Setting]]) -> Setting | None:
    """The setting of the last pattern that matches the kernel, or else the last setting whose pattern is None."""
    matched = default = None
    for pattern, setting in settings:
        if pattern is None:
            default = setting
        elif matches(pattern, kernel):
            matched = setting
    return default if matched is None else matched
