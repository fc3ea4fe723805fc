"""llc's figures for a module, or its reason for giving none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ldslower.ir.assembly import Figures
from ldslower.ir.llvm import Llvm, RejectedError


@dataclass(frozen=True)
class Measured:
    """The figures of each kernel of one module, or the error with which llc refused it."""

    kernels: Mapping[str, Figures] = field(default_factory=dict)
    error: str | None = None


def measure(llvm: Llvm, text: str) -> Measured:
    try:
        return Measured(llvm.compile(text.removeprefix("\ufeff")).kernels)
    except RejectedError as rejection:
        return Measured(error=str(rejection))
