"""Makes the plan files of a program, and takes from those of an earlier build the addresses and ids to keep."""

from collections.abc import Sequence

from ldslower.formats.files import PLAN
from ldslower.formats.plans import PlanFile
from ldslower.formats.summaries import ModuleSummary
from ldslower.layout.link.symbols import Symbol, scope_of
from ldslower.layout.plan.planner import Hints, Planned

PLAN_SUFFIX = ".plan.json"


def encode_plans(planned: Planned) -> dict[str, bytes]:
    """By file name."""
    files = {}
    for unit, module in zip(planned.program.units, planned.modules, strict=True):
        internal = tuple(fixed.name for fixed in module.fixed if unit.symbols[fixed.name].scope)
        files[module.name + PLAN_SUFFIX] = PLAN.encode(PlanFile(module, unit.scope, internal))
    return files


def hints_from(previous: list[PlanFile], summaries: Sequence[ModuleSummary]) -> Hints:
    """A module's scope can change with an edit, so its previous plan is found by its name."""
    addresses, kernel_ids = {}, {}
    scopes = {summary.name: scope_of(summary, len(summaries)) for summary in summaries}
    for file in previous:
        scope = scopes.get(file.module.name, file.scope)
        for fixed in file.module.fixed:
            addresses[Symbol(scope if fixed.name in file.internal else "", fixed.name)] = fixed.address
        for kernel in file.module.kernels:
            if kernel.kernel_id is not None:
                kernel_ids[Symbol(scope, kernel.name)] = kernel.kernel_id
    return Hints(addresses, kernel_ids)
