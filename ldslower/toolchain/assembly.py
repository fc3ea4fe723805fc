"""Reads llc's figures out of the assembly that it prints."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from ldslower.ir.lexer import name_for

_FUNCTION = re.compile(r"; -- Begin function (.*?)\r?$", re.MULTILINE)
_FIGURE = re.compile(
    r"^; (LDSByteSize|ScratchSize|Occupancy|(?:Total)?Num[VS]gprs|codeLenInByte)(?::| =) (\d+)", re.MULTILINE
)
_TRAP = re.compile(r"in function (.*?) [^ ]+ \(.*local memory global used by non-kernel function")


@dataclass(frozen=True)
class Figures:
    """One kernel's figures. None where llc leaves one to the assembler or the linker."""

    lds: int | None
    scratch: int | None
    occupancy: int | None
    vgprs: int | None = None
    """With the accumulation registers, where the processor has them."""
    sgprs: int | None = None
    code_size: int | None = None
    """In bytes, without its callees."""

    def is_worse_than(self, other: "Figures") -> bool:
        """Is its occupancy lower, or its scratch larger? A figure counts only if both sides have it."""
        pairs = (self.occupancy, other.occupancy), (other.scratch, self.scratch)
        return any(less is not None and more is not None and less < more for less, more in pairs)


@dataclass(frozen=True)
class Compiled:
    """What llc made of a module that it accepted."""

    assembly: str
    kernels: dict[str, Figures]
    """By the kernel's name in the IR. LLVM calls anonymous ones `__unnamed_1` and so on."""
    traps: frozenset[str]
    """The functions in which the backend put a trap for LDS without an address."""

    @cached_property
    def function_sizes(self) -> dict[str, int]:
        """The bytes of code of each function that is no kernel, by its name in the IR."""
        functions = ((name, code) for name, code in functions_in(self.assembly) if "; Kernel info:" not in code)
        return {name_for(name): int(dict(_FIGURE.findall(code)).get("codeLenInByte", 0)) for name, code in functions}


def functions_in(assembly: str) -> Iterator[tuple[str, str]]:
    """Each function's name as llc prints it, with all that follows up to the next."""
    pieces = _FUNCTION.split(assembly)
    return zip(pieces[1::2], pieces[2::2], strict=True)


def read_assembly(assembly: str, warnings: str) -> Compiled:
    kernels = {}
    for name, code in functions_in(assembly):
        figures = {key: int(number) for key, number in _FIGURE.findall(code)}
        if "; Kernel info:" in code:
            kernels[name_for(name)] = Figures(
                lds=figures.get("LDSByteSize"),
                scratch=figures.get("ScratchSize"),
                occupancy=figures.get("Occupancy"),
                vgprs=figures.get("TotalNumVgprs", figures.get("NumVgprs")),
                sgprs=figures.get("TotalNumSgprs", figures.get("NumSgprs")),
                code_size=figures.get("codeLenInByte"),
            )
    return Compiled(assembly, kernels, frozenset(map(name_for, _TRAP.findall(warnings))))


def without_functions(assembly: str, names: Container[str]) -> str:
    functions = functions_in(assembly)
    return "".join(f"; -- Begin function {name}{code}" for name, code in functions if name_for(name) not in names)
