"""Has LLVM judge a lowered module."""

from collections import Counter
from contextlib import suppress

from ldslower.amdgpu.backend import OUR_FAULT, llvm_for
from ldslower.errors import LowerError
from ldslower.formats.plans import ModulePlan
from ldslower.formats.records import BODY_SUFFIX
from ldslower.ir.lexer import name_for, unquote
from ldslower.options import Options
from ldslower.toolchain.assembly import Compiled
from ldslower.toolchain.llvm import Llvm, RejectedError

_ADVICE = "If it is for another LLVM, name that LLVM's llc with --llc, or skip this step with --verify none."
_CURED = ("unsupported initializer for address space", "local memory (")


def verify(original: str, lowered: str, plan: ModulePlan, options: Options) -> Compiled | None:
    """Returns llc's figures, if it was asked to generate code."""
    llvm = llvm_for(plan.machine, options)
    try:
        if options.verify == "ir":
            llvm.verify(lowered)
        if options.verify != "llc":
            return None
        compiled = llvm.compile(lowered)
    except RejectedError as rejection:
        raise _blame(llvm, original.removeprefix("\ufeff"), rejection, options) from None
    _check_frames(compiled, plan)
    trapping = frozenset(name_for(unquote(name).partition(BODY_SUFFIX)[0]) for name in compiled.traps)
    if traps := trapping.difference(plan.unreached, plan.left_alone):
        _check_traps(llvm, original.removeprefix("\ufeff"), traps)
    return compiled


def _blame(llvm: Llvm, original: str, rejection: RejectedError, options: Options) -> LowerError:
    try:
        llvm.verify(original)
    except RejectedError as error:
        return LowerError(f"{error}\n{llvm.description} cannot read the input. {_ADVICE}")
    if options.verify == "llc":
        try:
            llvm.compile(original)
        except RejectedError as error:
            if not _is_cured_by_lowering(error) or _is_cured_by_lowering(rejection):
                return LowerError(f"{rejection}\n{llvm.description} cannot compile even the input. {_ADVICE}")
    return LowerError(f"{llvm.description} rejects the lowered module: {rejection}\n{OUR_FAULT}")


def _is_cured_by_lowering(error: RejectedError) -> bool:
    """Does llc complain only of what lowering removes? Then its failure does not show that the input is bad."""
    return all(any(complaint in line for complaint in _CURED) for line in str(error).splitlines())


def _check_frames(compiled: Compiled, plan: ModulePlan) -> None:
    anonymous = Counter(figures.lds for name, figures in compiled.kernels.items() if name.startswith("__unnamed_"))
    for kernel in plan.kernels:
        figures = compiled.kernels.get(kernel.name)
        built = figures.lds if figures else None
        if kernel.name.isdigit() and kernel.is_exact and anonymous and not anonymous[kernel.size]:
            built = next(iter(anonymous))
        if built is not None and (built != kernel.size if kernel.is_exact else built < kernel.size):
            raise LowerError(
                f"llc gives kernel @{kernel.name} {built} bytes of LDS, but the plan has {kernel.size}. {OUR_FAULT}"
            )


def _check_traps(llvm: Llvm, original: str, traps: frozenset[str]) -> None:
    with suppress(RejectedError):
        traps -= llvm.compile(original).traps
    if traps:
        raise LowerError(f"llc turns a use of LDS in @{min(traps)} into a trap. {OUR_FAULT}")
