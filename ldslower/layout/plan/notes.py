"""What a user should know about a plan, though nothing is wrong with it."""

from collections.abc import Sequence

from ldslower.layout.link.program import Program
from ldslower.layout.plan.model import KernelPlan, Plan
from ldslower.toolchain.assembly import Figures

_MOST_NAMED = 3


def notes_for(program: Program, plan: Plan) -> tuple[str, ...]:
    notes = []
    for unit in program.units:
        summary, where = unit.summary, f"{unit.name}: " if len(program.units) > 1 else ""
        if summary.is_sanitized:
            notes.append(f"{where}the module is left alone, because AddressSanitizer lowers its LDS")
        elif summary.machine.is_guess and not summary.processors:
            notes.append(
                f"{where}no processor is named, so {summary.machine.processor} is assumed; name one with --mcpu"
            )
    for name in sorted({kernel.shape.processor_name for kernel in plan.kernels if not kernel.shape.processor.is_known}):
        notes.append(f"{name} is newer than ldslower, so no frame grows, and only an --llc can generate code for it")
    for kernel, planned in zip(program.kernels, plan.kernels, strict=True):
        if kernel.undefined:
            names = ", ".join(f"@{symbol.name}" for symbol in kernel.undefined[:_MOST_NAMED])
            more = f" and {len(kernel.undefined) - _MOST_NAMED} more" if len(kernel.undefined) > _MOST_NAMED else ""
            notes.append(f"kernel @{kernel.name} calls the undefined {names}{more}, whose LDS is not counted")
        if count := len(planned.inserted_barriers):
            notes.append(
                f"kernel @{kernel.name} gets {count} more barrier{'s' * (count > 1)}, so that variables can share bytes"
            )
    return tuple(notes)


def worse_note(kernel: str, before: Figures | None, after: Figures | None, obstacle: str = "") -> str:
    """`obstacle` says why the module cannot be left to LLVM. It is empty when a stored plan was applied."""
    rest = (
        f"it cannot be left to LLVM, because {obstacle}" if obstacle else "only a lowering in one step can plan again"
    )
    return f"kernel @{kernel} is worse than with llc alone: it has {losses(before, after)}; {rest}"


def left_note(worse: Sequence[KernelPlan], modules: int) -> str:
    cause = "no kernel gains by ldslower's layout"
    if worse:
        cause = f"ldslower's layout gives kernel @{worse[0].name} {losses(worse[0].llc_input, worse[0].llc_output)}"
    return (
        f"the {'modules are' if modules > 1 else 'module is'} left for LLVM's own pass to lay out, because {cause}; "
        "to have addresses all the same, as a link with lowered modules needs, pass --always-lower"
    )


def restrained_note(first: KernelPlan, final: KernelPlan) -> str:
    if not final.departure:
        outcome = "keeps LLVM's layout"
    elif any(placement.shares_with for placement in final.placements):
        outcome = "leaves its allocas to llc"
    else:
        outcome = "shares no bytes and leaves its allocas to llc"
    lost = losses(first.llc_input, first.llc_output)
    return f"kernel @{final.name} {outcome}" + (f", as the first plan gave it {lost}" if lost else "")


def losses(before: Figures | None, after: Figures | None) -> str:
    lost = []
    if before and after and before.occupancy and after.occupancy and after.occupancy < before.occupancy:
        lost.append(f"occupancy {after.occupancy} instead of {before.occupancy}")
    if before and after and before.scratch is not None and (after.scratch or 0) > before.scratch:
        lost.append(f"{after.scratch} bytes of scratch instead of {before.scratch}")
    return " and ".join(lost)
