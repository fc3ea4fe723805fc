"""Plans again in the light of llc's figures: with less where a kernel got worse, and with more under `--tune`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ldslower.analysis.module import Analyses
from ldslower.driver import steps
from ldslower.driver.steps import Lowered
from ldslower.errors import LowerError
from ldslower.ir.assembly import Figures
from ldslower.link.symbols import Symbol
from ldslower.options import Options
from ldslower.overlay.trace import TraceOf
from ldslower.plan.edits import ModulePlan
from ldslower.plan.frame import Restraint
from ldslower.plan.model import KernelPlan
from ldslower.plan.notes import restrained_note, worse_note
from ldslower.plan.planner import Hints, Planned
from ldslower.summary.model import ModuleSummary

ApplyAll = Callable[[Sequence[ModulePlan], Options], Sequence[Lowered]]

_SAVES_A_GROUP = "with the allocas that llc would promote, one work-group fewer would fit"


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

    @property
    def kernels(self) -> dict[Symbol, KernelPlan]:
        symbols = (kernel.symbol for kernel in self.planned.program.kernels)
        return dict(zip(symbols, self.planned.plan.kernels, strict=True))

    @property
    def worse(self) -> dict[Symbol, KernelPlan]:
        """The kernels that have less occupancy or more scratch than llc gives their input."""
        edits = (edit for module in self.planned.modules for edit in module.kernels)
        return {
            symbol: kernel
            for (symbol, kernel), edit in zip(self.kernels.items(), edits, strict=True)
            if edit.is_worse(kernel.llc_input, kernel.llc_output)
        }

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
    ) -> None:
        self._tracers = tracers or {}
        self._summaries = summaries
        self._options = options
        self._apply_all = apply_all
        self._lowered: dict[str, list[tuple[ModulePlan, Lowered]]] = defaultdict(list)
        self._inputs: dict[str, Mapping[str, Figures]] = {}

    def make(self, hints: Hints) -> Outcome:
        planned = steps.plan(self._summaries, self._options, replace(hints, tracers=self._tracers))
        fresh = [plan for plan in planned.modules if self._known(plan) is None]
        options = replace(self._options, verify="llc") if self._options.tune else self._options
        for plan, lowered in zip(fresh, self._apply_all(fresh, options), strict=True):
            self._lowered[plan.name].append((plan, lowered))
            if lowered.baseline:
                self._inputs[plan.name] = lowered.baseline.kernels
        modules = {plan.name: known for plan in planned.modules if (known := self._known(plan))}
        kernels = tuple(self._with_figures(kernel, modules[kernel.module]) for kernel in planned.plan.kernels)
        return Outcome(replace(planned, plan=replace(planned.plan, kernels=kernels)), modules, hints)

    def _known(self, plan: ModulePlan) -> Lowered | None:
        return next((lowered for made, lowered in self._lowered[plan.name] if made == plan), None)

    def _with_figures(self, kernel: KernelPlan, lowered: Lowered) -> KernelPlan:
        if lowered.compiled is None:
            return kernel
        before = self._inputs.get(kernel.module, {}).get(kernel.name)
        return replace(kernel, llc_input=before, llc_output=lowered.compiled.kernels.get(kernel.name))


def restrained(first: Outcome, attempts: Attempts) -> Outcome:
    """Takes one thing after another from each kernel that got worse, until it is no worse or has nothing left."""
    tried = [first]
    for _ in range(2 * len(Restraint)):
        last = tried[-1]
        stricter = {
            symbol: following
            for symbol, kernel in last.worse.items()
            if (following := _next_restraint(kernel, last.hints.restraints.get(symbol, Restraint.NONE)))
        }
        if not stricter or not (trial := _try(attempts, {**last.hints.restraints, **stricter})):
            break
        tried.append(trial)
    # A kernel that stays worse whatever it gives up may as well have the attempt in which it did best.
    last = tried[-1]
    restraints = dict(last.hints.restraints)
    for symbol in last.worse:
        best = max(tried, key=lambda outcome: _merit(outcome.kernels[symbol]))
        restraints[symbol] = best.hints.restraints.get(symbol, Restraint.NONE)
    if any(restraint != last.hints.restraints.get(symbol, Restraint.NONE) for symbol, restraint in restraints.items()):
        settled = _try(attempts, restraints)
        if settled and settled.worse.keys() <= last.worse.keys():
            return settled
    return last


def _next_restraint(kernel: KernelPlan, present: Restraint) -> Restraint | None:
    if not kernel.departure or present == max(Restraint) or kernel.saves_a_group:
        return None
    return Restraint(present + 1) if kernel.allocas else Restraint.LAYOUT


def _try(attempts: Attempts, restraints: Mapping[Symbol, Restraint]) -> Outcome | None:
    """None if a kernel no longer fits. Then the input did not fit either, or left a variable out."""
    try:
        return attempts.make(Hints(restraints=restraints))
    except LowerError:
        return None


def _merit(kernel: KernelPlan) -> tuple[int, int]:
    figures = kernel.llc_output or Figures(None, None, None)
    return figures.occupancy or 0, -(figures.scratch or 0)


def notes_on(first: Outcome, final: Outcome) -> list[str]:
    """Says which kernels gave something up, and which are worse all the same."""
    notes, before, worse = [], first.kernels, final.worse
    for symbol, kernel in final.kernels.items() if worse or final.hints.restraints else ():
        if symbol in worse:
            cause = _SAVES_A_GROUP if kernel.saves_a_group else kernel.departure
            notes.append(worse_note(kernel.name, kernel.llc_input, kernel.llc_output, cause))
        elif final.hints.restraints.get(symbol):
            notes.append(restrained_note(before[symbol], kernel))
    return notes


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
