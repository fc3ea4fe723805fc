"""Judges a trial lowering with remapped variables, and keeps only the remaps that cost no kernel anything.

Each trial is compared with the plan without remaps, which is itself no worse than llc alone. So a remap can take
neither occupancy, nor reuse, nor promotion from a kernel.
"""

from collections.abc import Mapping
from dataclasses import replace

from ldslower.analysis.module import Analyses
from ldslower.decisions import Reason, because, kernel_named
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Unit
from ldslower.layout.plan.model import KernelPlan, Plan
from ldslower.layout.plan.notes import losses
from ldslower.options import Options
from ldslower.relayout.choice import Choice, Growth
from ldslower.toolchain.assembly import Figures

_MOST_GROWTH = 0.25
"""The share by which a kernel's machine code may grow. More is a sign that llc no longer merges its accesses."""
_FREE_CODE_BYTES = 256
"""Any kernel may grow by so much, beside the instructions that the search expects to add."""
_DEPARTURE = "its variables are padded or swizzled"


class Trials:
    """The choices of all the modules of a program. `plain` is always the plan without remaps."""

    def __init__(self, program: Program, modules: Mapping[str, Analyses], options: Options) -> None:
        units = [unit for unit in program.units if not unit.summary.is_lowered and not unit.summary.is_sanitized]
        self._choices = {unit.name: _choice(modules[unit.name], unit, program, options) for unit in units}

    def propose(self, plain: Plan) -> dict[str, Analyses]:
        """The modules that have remaps left to try within their kernels' budgets, with those remaps applied."""
        for name, choice in self._choices.items():
            choice.choose(one for one in plain.kernels if one.module == name)
        return {name: choice.relaid for name, choice in self._choices.items() if choice.chosen}

    def judge(self, plain: Plan, trial: Plan) -> bool:
        """Does the trial save cycles, and cost no kernel anything? If not, the remaps to blame are ruled out."""
        remapped: list[tuple[KernelPlan, Reason]] = []
        bystanders: list[tuple[KernelPlan, Reason]] = []
        too_large: list[KernelPlan] = []
        for old, new in zip(plain.kernels, trial.kernels, strict=True):
            growth = self._choices[old.module].growth(old.name) if old.module in self._choices else None
            if loss := _loss(old, new, growth):
                if _has_too_much_code(old, new, growth):
                    too_large.append(old)
                (bystanders if growth is None else remapped).append(
                    (old, because("{} {}", kernel_named(old.name), loss))
                )
        for kernel, cost in remapped:
            self._choices[kernel.module].reject(kernel.name, because("with a remap, {}", cost))
        for kernel in too_large:
            self._choices[kernel.module].reject_as_large(kernel.name)
        if bystanders and not remapped:
            # A variable that grows can move the fixed addresses of kernels that do not use it.
            for choice in self._choices.values():
                choice.reject(None, because("with the remaps, {}", bystanders[0][1]))
        if remapped or bystanders:
            return False
        verdicts = [choice.is_faster() for choice in self._choices.values()]
        return all(verdicts)

    def give_up(self, reason: Reason) -> None:
        for choice in self._choices.values():
            choice.give_up(reason)

    def explained(self, kernel: KernelPlan) -> KernelPlan:
        choice = self._choices.get(kernel.module)
        if choice is None or (relayout := choice.explained(kernel.name)) is None:
            return kernel
        departure = _DEPARTURE if choice.remaps_of(kernel.name) else ""
        return replace(kernel, relayout=relayout, departure=kernel.departure or departure)


def _choice(analyses: Analyses, unit: Unit, program: Program, options: Options) -> Choice:
    others = (symbol for other in program.units if other is not unit for symbol in other.symbols.values())
    shared = {symbol.name for symbol in others if not symbol.scope}
    unshared = set(unit.symbols) - shared if options.whole_program else set()
    users = (
        (variable.name, kernel.name, kernel.unit is unit)
        for kernel in program.kernels
        for variable in kernel.variables
        if unit in variable.units
    )
    reached = (variable for kernel in program.kernels for variable in kernel.variables)
    static = {variable.name for variable in reached if unit in variable.units and variable.kind != "dynamic"}
    return Choice(analyses, unit.summary.machine, options, unshared, users, static)


def _loss(old: KernelPlan, new: KernelPlan, added: Growth | None) -> str:
    """What a trial costs a kernel, in words; empty if nothing. `added` is None if it has no remap."""
    before, after = old.llc_output, new.llc_output
    if before and after and after.is_worse_than(before):
        return f"has {losses(before, after)}"
    if added is not None and not (_is_known(before) and _is_known(after)):
        return "has no figures from llc by which to judge it"
    if before and after and _has_too_much_code(old, new, added):
        return f"has {after.code_size} bytes of code instead of {before.code_size}"
    if new.size > max(old.budget, old.size) or new.occupancy < old.occupancy:
        return f"needs {new.size} bytes, and its budget is {old.budget}"
    if _count(new, "slice") < _count(old, "slice"):
        return "promotes fewer allocas"
    if _shares(old) and new.size > old.size + (added.lds if added else 0) and _shares(new) < _shares(old):
        return "reuses fewer bytes"
    if len(new.inserted_barriers) > len(old.inserted_barriers):
        return "needs more barriers"
    return "needs more table lookups" if _count(new, "table") > _count(old, "table") else ""


def _has_too_much_code(old: KernelPlan, new: KernelPlan, added: Growth | None) -> bool:
    before, after = (plan.llc_output and plan.llc_output.code_size for plan in (old, new))
    return bool(
        added and before and after and after - before > max(_MOST_GROWTH * before, _FREE_CODE_BYTES + added.code)
    )


def _is_known(figures: Figures | None) -> bool:
    return figures is not None and figures.occupancy is not None and figures.scratch is not None


def _count(kernel: KernelPlan, addressing: str) -> int:
    return sum(placement.addressing == addressing for placement in kernel.placements)


def _shares(kernel: KernelPlan) -> int:
    return sum(len(placement.shares_with) for placement in kernel.placements)
