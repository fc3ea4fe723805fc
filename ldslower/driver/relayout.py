"""`--relayout`: lowers the modules again with remapped variables, and keeps the remaps that cost no kernel anything.

The measure is the outcome without them, which is itself held against llc alone. So a remap can take neither occupancy,
nor reuse, nor promotion from a kernel. Importing this imports NumPy.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.analysis.module import Analyses
from ldslower.decisions import Decision, Relayout
from ldslower.driver.attempts import Outcome
from ldslower.driver.steps import Input
from ldslower.errors import LowerError
from ldslower.ir.assembly import Figures
from ldslower.ir.entities import LOCAL_LINKAGES
from ldslower.link.program import Program
from ldslower.link.symbols import Unit
from ldslower.options import Options
from ldslower.plan.model import KernelPlan
from ldslower.plan.notes import losses
from ldslower.relayout.ownership import is_only_in_kernels
from ldslower.relayout.rewrite import remapped
from ldslower.relayout.search import LEAST_SHARE_SAVED, Proposal, RemapSearch, described
from ldslower.relayout.sight import ObstacleError
from ldslower.simulate.kernels import Evaluator

Run = Callable[[Mapping[str, Input], Options], Outcome]

_MOST_FAILURES = 3
"""A variable stays once so many remaps of it have failed."""
_MOST_GROWTH = 0.25
"""Of a kernel's machine code. More shows that llc has lost what the search counted on, such as merged accesses."""
_FREE_CODE_BYTES = 256
"""So much is allowed in any case, beside the instructions that the search has charged for."""
_INSTRUCTION_BYTES = 8
_DEPARTURE = "its variables are padded or swizzled"


@dataclass(frozen=True)
class _Growth:
    """The bytes that the chosen remaps are expected to add to one kernel."""

    lds: int
    """With what alignment may add."""
    code: int


def with_relayout(inputs: Mapping[str, Input], plain: Outcome, options: Options, run: Run) -> Outcome:
    """`plain` is what `run` gives for the inputs as they are."""
    program = plain.planned.program
    units = [unit for unit in program.units if not unit.summary.is_lowered and not unit.summary.is_sanitized]
    modules = [_Module(inputs[unit.name], unit, program, options) for unit in units]
    measuring = replace(options, verify="llc", min_occupancy=None)
    outcome = plain
    try:
        if options.verify != "llc" and _choose(modules, plain):
            plain = run(inputs, measuring)
        outcome = _best(inputs, modules, plain, lambda relaid: run(relaid, measuring)) or outcome
    except LowerError as error:
        cause = str(error).splitlines()[0]
        outcome = outcome.with_notes([f"--relayout changes nothing, because its trial fails: {cause}"])
        for module in modules:
            module.give_up(f"its trial fails: {cause}")
    by_name = {module.name: module for module in modules}
    kernels = tuple(
        by_name[one.module].explained(one) if one.module in by_name else one for one in outcome.planned.plan.kernels
    )
    return replace(outcome, planned=replace(outcome.planned, plan=replace(outcome.planned.plan, kernels=kernels)))


def _choose(modules: list["_Module"], plain: Outcome) -> bool:
    for module in modules:
        module.choose(plain)
    return any(module.chosen for module in modules)


def _best(
    inputs: Mapping[str, Input], modules: list["_Module"], plain: Outcome, run: Callable[[Mapping[str, Input]], Outcome]
) -> Outcome | None:
    """Each round that fails rules out a candidate, so the rounds end."""
    by_name = {module.name: module for module in modules}
    while _choose(modules, plain):
        changed = {module.name: module.relaid for module in modules if module.chosen}
        trial = run({**inputs, **changed})
        pairs = list(zip(plain.planned.plan.kernels, trial.planned.plan.kernels, strict=True))
        added = [by_name[old.module].growth(old.name) if old.module in by_name else None for old, _ in pairs]
        failed = [
            (old, growth, loss)
            for (old, new), growth in zip(pairs, added, strict=True)
            if (loss := _loss(old, new, growth))
        ]
        if not failed:
            return replace(trial, relaid={name: one.analyses for name, one in changed.items()})
        direct = [(kernel, loss) for kernel, growth, loss in failed if growth is not None]
        for kernel, loss in direct:
            by_name[kernel.module].reject(kernel.name, f"with a remap, kernel @{kernel.name} {loss}")
        # A variable that grows can move the fixed addresses of kernels that do not use it.
        for module in () if direct else modules:
            module.reject(None, f"with the remaps, kernel @{failed[0][0].name} {failed[0][2]}")
    return None


def _loss(old: KernelPlan, new: KernelPlan, added: _Growth | None) -> str:
    """What a trial costs a kernel. `added` is None if none of its variables is remapped."""
    before, after = old.llc_output, new.llc_output
    if before and after and after.is_worse_than(before):
        return f"has {losses(before, after)}"
    if added is not None and not (_is_known(before) and _is_known(after)):
        return "has no figures from llc by which to judge it"
    if added is not None and before and after and before.code_size and after.code_size:
        growth = after.code_size - before.code_size
        if growth > max(_MOST_GROWTH * before.code_size, _FREE_CODE_BYTES + added.code):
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


def _is_known(figures: Figures | None) -> bool:
    return figures is not None and figures.occupancy is not None and figures.scratch is not None


def _count(kernel: KernelPlan, addressing: str) -> int:
    return sum(placement.addressing == addressing for placement in kernel.placements)


def _shares(kernel: KernelPlan) -> int:
    return sum(len(placement.shares_with) for placement in kernel.placements)


class _Module:
    """The search in one module, and what the trials have ruled out."""

    def __init__(self, given: Input, unit: Unit, program: Program, options: Options) -> None:
        self.name = unit.name
        self.chosen: list[Proposal] = []
        self.relaid = self._given = given
        self._machine, self._options = unit.summary.machine, options
        others = {
            one.name
            for other in program.units
            if other is not unit
            for one in other.summary.globals
            if one.linkage not in LOCAL_LINKAGES
        }
        self._unshared = {one.name for one in unit.summary.globals} - others if options.whole_program else set()
        self._search = search = RemapSearch(Evaluator(given.analyses, self._machine, options), self._unshared)
        self._conflicting = {kernel: search.usage(kernel).conflicting for kernel in search.reach}
        self._cycles: dict[str, int] = {}
        self._banned: set[Proposal] = set()
        self._failures = Counter[str]()
        self._reasons: dict[str, str] = {}
        self._wanted = list(dict.fromkeys(name for names in self._conflicting.values() for name in names))
        for name, kernel in self._unseen_users(unit, program):
            if name in self._wanted and search.candidates(name):
                self._wanted.remove(name)
                self._reasons[name] = f"kernel @{kernel} reaches it by calls that cannot be evaluated"

    def _unseen_users(self, unit: Unit, program: Program) -> Iterator[tuple[str, str]]:
        """The module's variables, each with a kernel that reaches it through another module or an unknown call."""
        analyses = self._given.analyses
        for kernel in program.kernels:
            seen = self._search.reach.get(kernel.name, ()) if kernel.unit is unit else ()
            for variable in kernel.variables:
                is_unseen = variable.name in self._wanted and unit in variable.units and variable.name not in seen
                if is_unseen and not is_only_in_kernels(analyses, analyses.module.variables[variable.name]):
                    yield variable.name, kernel.name

    def choose(self, plain: Outcome) -> None:
        """Takes the best candidates that are left, and whose rewritten code the evaluator finds to be faster."""
        rooms = {
            one.name: max(one.budget - one.size, 0) for one in plain.planned.plan.kernels if one.module == self.name
        }
        while (chosen := self._search.choose(self._wanted, rooms, self._banned)) != self.chosen:
            self.chosen, self._cycles = chosen, {}
            try:
                if chosen:
                    self._rewrite()
            except ObstacleError as obstacle:
                # Families with the same remap are rewritten as one, and the proofs for that may be weaker.
                self.reject(None, str(obstacle))

    def _rewrite(self) -> None:
        remaps = {name: candidate.remap for candidate in self.chosen for name in candidate.names}
        analyses = Analyses(remapped(self._given.analyses.module, self._machine, remaps, self._unshared))
        self.relaid, evaluator = self._given.with_prepared(analyses), Evaluator(analyses, self._machine, self._options)
        for kernel in dict.fromkeys(kernel for candidate in self.chosen for kernel in candidate.kernels):
            before = self._search.usage(kernel)
            self._cycles[kernel] = before.cycles_in(evaluator.evaluate(analyses.module.functions[kernel]))
            if self._cycles[kernel] > (1 - LEAST_SHARE_SAVED) * before.cycles:
                self.reject(kernel, f"the remapped code of kernel @{kernel} saves less than a fifth of its LDS cycles")

    def reject(self, kernel: str | None, reason: str) -> None:
        """Rules out the chosen remaps that reach a kernel, or all of them."""
        for candidate in self.chosen:
            if candidate not in self._banned and (kernel is None or kernel in candidate.kernels):
                self._banned.add(candidate)
                self._failures.update(candidate.names)
                self._reasons.update((name, self._reasons.get(name, reason)) for name in candidate.names)
        self._wanted = [name for name in self._wanted if self._failures[name] < _MOST_FAILURES]

    def give_up(self, reason: str) -> None:
        self.reject(None, reason)
        self.chosen, self._cycles = [], {}

    def growth(self, kernel: str) -> _Growth | None:
        """None if no variable of the kernel is remapped."""
        own = [candidate for candidate in self.chosen if kernel in candidate.kernels]
        added = (self._search.added_bytes(one, kernel) + WIDEST_ACCESS * len(one.names) for one in own)
        return _Growth(sum(added), _INSTRUCTION_BYTES * sum(one.instructions for one in own)) if own else None

    def explained(self, kernel: KernelPlan) -> KernelPlan:
        name, search = kernel.name, self._search
        remaps = {one: found.remap for found in self.chosen for one in found.names if one in search.reach.get(name, ())}
        decisions = [Decision(name, f"@{one}", True, described(remap)) for one, remap in sorted(remaps.items())]
        reasons = search.reasons | self._reasons
        staying = (one for one in self._conflicting.get(name, ()) if one not in remaps)
        decisions += (
            Decision(name, f"@{one}", False, reasons.get(one, "a variable tied to it stays")) for one in staying
        )
        if not decisions:
            return kernel
        before = search.usage(name).cycles
        relayout = Relayout(before, self._cycles.get(name, before), tuple(decisions))
        return replace(kernel, relayout=relayout, departure=kernel.departure or (_DEPARTURE if remaps else ""))
