"""Reads llc's figures out of the assembly that it prints."""

import re
from dataclasses import dataclass

from ldslower.ir.lexer import name_for

_FUNCTION = re.compile(r"; -- Begin function (.*?)\r?$", re.MULTILINE)
_FIGURE = re.compile(r"^; (LDSByteSize|ScratchSize|Occupancy): (\d+)", re.MULTILINE)
_TRAP = re.compile(r"in function (.*?) [^ ]+ \(.*local memory global used by non-kernel function")


@dataclass(frozen=True)
class Figures:
    """One kernel's figures. None where llc leaves one to the assembler or the linker."""

    lds: int | None
    scratch: int | None
    occupancy: int | None


@dataclass(frozen=True)
class Compiled:
    """What llc made of a module that it accepted."""

    assembly: str
    kernels: dict[str, Figures]
    """By the kernel's name in the IR. LLVM calls anonymous ones `__unnamed_1` and so on."""
    traps: frozenset[str]
    """The functions in which the backend put a trap for LDS without an address."""


def read_assembly(assembly: str, warnings: str) -> Compiled:
    kernels = {}
    pieces = _FUNCTION.split(assembly)
    for name, code in zip(pieces[1::2], pieces[2::2], strict=True):
        figures = {key: int(number) for key, number in _FIGURE.findall(code)}
        if "; Kernel info:" in code:
            kernels[name_for(name)] = Figures(*map(figures.get, ("LDSByteSize", "ScratchSize", "Occupancy")))
    return Compiled(assembly, kernels, frozenset(map(name_for, _TRAP.findall(warnings))))
