"""Our summaries and plans as stored files, and the hints that a previous plan gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from ldslower.formats.files import PLAN, SUMMARY
from ldslower.layout.link.symbols import Symbol, scope_of
from ldslower.layout.plan.edits import ModulePlan
from ldslower.layout.plan.planner import Hints, Planned
from ldslower.layout.summary.model import ModuleSummary

PLAN_SUFFIX = ".plan.json"


@dataclass(frozen=True)
class PlanFile:
    """One module's plan, and what a later `plan --previous` needs besides."""

    module: ModulePlan
    scope: str
    """The tag of the module's internal names, with which `--previous` finds its addresses and ids again."""
    internal: tuple[str, ...] = ()
    """Which of the module's fixed variables are internal."""


def encode_summary(summary: ModuleSummary) -> bytes:
    return SUMMARY.encode(summary)


def decode_summary(data: bytes) -> ModuleSummary:
    return SUMMARY.decode(data, ModuleSummary, "make it with `ldslower summarize`")


def encode_plans(planned: Planned) -> dict[str, bytes]:
    """By file name."""
    files = {}
    for unit, module in zip(planned.program.units, planned.modules, strict=True):
        internal = tuple(fixed.name for fixed in module.fixed if unit.symbols[fixed.name].scope)
        files[module.name + PLAN_SUFFIX] = PLAN.encode(PlanFile(module, unit.scope, internal))
    return files


def decode_plan(data: bytes, is_previous: bool = False) -> PlanFile:
    remedy = "delete it, or run once without --previous" if is_previous else "make it with `ldslower plan`"
    return PLAN.decode(data, PlanFile, remedy)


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
