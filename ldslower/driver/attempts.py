"""Attempts at a lowering, each with llc's figures, and the search by which `--tune` promotes more allocas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ldslower.analysis.module import Analyses
from ldslower.driver import steps
from ldslower.driver.steps import Lowered
from ldslower.formats.plans import KernelEdit, ModulePlan
from ldslower.formats.summaries import ModuleSummary
from ldslower.formats.traces import TraceOf
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.frame import Restraint
from ldslower.layout.plan.model import KernelPlan
from ldslower.layout.plan.planner import Hints, Planned
from ldslower.layout.plan.weighing import Spread, in_turn
from ldslower.options import Options
from ldslower.toolchain.assembly import Figures

ApplyAll = Callable[[Sequence[ModulePlan], Options], Sequence[Lowered]]


@dataclass(frozen=True)
class Outcome:
    """A plan with llc's figures in it, and each module after the plan was applied."""

    planned: Planned
    modules: Mapping[str, Lowered]
    hints: Hints
    relaid: Mapping[str, Analyses] = field(default_factory=dict)
    """The prepared modules in which `--relayout` has remapped variables."""

    @property
    def figures(self) -> list[Figures | None]:
        """What llc reported for each kernel of the plan, if it was asked."""
        return [kernel.llc_output for kernel in self.planned.plan.kernels]

    @cached_property
    def kernels(self) -> dict[Symbol, KernelPlan]:
        symbols = (kernel.symbol for kernel in self.planned.program.kernels)
        return dict(zip(symbols, self.planned.plan.kernels, strict=True))

    @cached_property
    def edits(self) -> dict[Symbol, KernelEdit]:
        edits = (edit for module in self.planned.modules for edit in module.kernels)
        return dict(zip(self.kernels, edits, strict=True))

    @cached_property
    def worse(self) -> dict[Symbol, KernelPlan]:
        """The kernels that have less occupancy or more scratch than llc gives their input."""
        return {
            symbol: kernel
            for symbol, kernel in self.kernels.items()
            if self.edits[symbol].is_worse(kernel.llc_input, kernel.llc_output)
        }

    def restraint_of(self, symbol: Symbol) -> Restraint:
        return self.hints.restraints.get(symbol, Restraint.NONE)

    def with_kernels(self, kernels: Iterable[KernelPlan]) -> "Outcome":
        return replace(self, planned=replace(self.planned, plan=replace(self.planned.plan, kernels=tuple(kernels))))

    def with_notes(self, notes: Sequence[str]) -> "Outcome":
        return replace(self, planned=replace(self.planned, notes=(*self.planned.notes, *notes)))


class Attempts:
    """Plans and applies as often as it is asked to. A module whose plan comes up again is not lowered again."""

    def __init__(
        self,
        summaries: Sequence[ModuleSummary],
        options: Options,
        apply_all: ApplyAll,
        tracers: Mapping[str, TraceOf] | None = None,
        spread: Spread = in_turn,
    ) -> None:
        self._spread = spread
        self._tracers = tracers or {}
        self._summaries = summaries
        self._options = options
        self._apply_all = apply_all
        self._lowered: dict[ModulePlan, Lowered] = {}
        self._inputs: dict[str, Mapping[str, Figures]] = {}

    def make(self, hints: Hints) -> Outcome:
        planned = steps.plan(self._summaries, self._options, replace(hints, tracers=self._tracers, spread=self._spread))
        modules = self.apply(planned.modules)
        kernels = (self._with_figures(kernel, modules[kernel.module]) for kernel in planned.plan.kernels)
        return Outcome(planned, modules, hints).with_kernels(kernels)

    def apply(self, plans: Sequence[ModulePlan]) -> dict[str, Lowered]:
        fresh = [plan for plan in plans if plan not in self._lowered]
        options = replace(self._options, verify="llc") if self._options.tune else self._options
        for plan, lowered in zip(fresh, self._apply_all(fresh, options), strict=True):
            self._lowered[plan] = lowered
            if lowered.baseline:
                self._inputs[plan.name] = lowered.baseline.kernels
        return {plan.name: self._lowered[plan] for plan in plans}

    def _with_figures(self, kernel: KernelPlan, lowered: Lowered) -> KernelPlan:
        if lowered.compiled is None:
            return kernel
        before = self._inputs.get(kernel.module, {}).get(kernel.name)
        return replace(kernel, llc_input=before, llc_output=lowered.compiled.kernels.get(kernel.name))


def tuned(base: Outcome, attempts: Attempts) -> Outcome:
    """Gives kernels the budget that their real occupancy allows, and takes it back from those that gain nothing."""
    before = base.kernels
    occupancies = {
        symbol: found.occupancy
        for symbol, kernel in before.items()
        if (found := kernel.llc_output) and found.scratch and found.occupancy
    }
    while occupancies:
        trial, failed, is_worse = attempts.make(replace(base.hints, occupancies=occupancies)), set(), False
        for symbol, kernel in trial.kernels.items():
            old, new = before[symbol].llc_output, kernel.llc_output
            if old is None or new is None:
                continue
            is_worse |= new.is_worse_than(old)
            gains_nothing = kernel.size != before[symbol].size and new.scratch == old.scratch
            if symbol in occupancies and (new.is_worse_than(old) or gains_nothing):
                failed.add(symbol)
        if not failed:
            return base if is_worse else trial
        occupancies = {symbol: waves for symbol, waves in occupancies.items() if symbol not in failed}
    return base
