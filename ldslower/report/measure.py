"""llc's figures for a module, or its reason for giving none."""

from collections.abc import Mapping
from dataclasses import dataclass

from ldslower.toolchain.assembly import Compiled, Figures
from ldslower.toolchain.llvm import Llvm, RejectedError


@dataclass(frozen=True)
class Measured:
    """The figures of each kernel of one module, or the error with which llc refused it."""

    compiled: Compiled | None = None
    error: str | None = None

    @property
    def kernels(self) -> Mapping[str, Figures]:
        return self.compiled.kernels if self.compiled else {}


def measure(llvm: Llvm, text: str) -> Measured:
    try:
        return Measured(llvm.compile(text.removeprefix("\ufeff")))
    except RejectedError as rejection:
        return Measured(error=str(rejection))
