"""llc's figures for a module, or its reason for giving none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ldslower.toolchain.assembly import Compiled, Figures
from ldslower.toolchain.llvm import Llvm, RejectedError


@dataclass(frozen=True)
class Measured:
    """The figures of each kernel of one module, or the error with which llc refused it."""

    kernels: Mapping[str, Figures] = field(default_factory=dict)
    error: str | None = None
    compiled: Compiled | None = None


def measure(llvm: Llvm, text: str) -> Measured:
    try:
        compiled = llvm.compile(text.removeprefix("\ufeff"))
    except RejectedError as rejection:
        return Measured(error=str(rejection))
    return Measured(compiled.kernels, compiled=compiled)
