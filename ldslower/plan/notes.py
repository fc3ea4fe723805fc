"""What a user should know about a plan, though nothing is wrong with it."""

from ldslower.link.program import Program
from ldslower.plan.model import Plan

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
