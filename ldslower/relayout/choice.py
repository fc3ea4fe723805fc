"""Chooses the remaps of one module, and chooses again each time that a trial lowering rules some out."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.amdgpu.target import Machine
from ldslower.analysis.module import Analyses
from ldslower.analysis.remaps import Remap
from ldslower.decisions import Decision, Reason, Relayout, because, kernel_named
from ldslower.layout.plan.model import KernelPlan
from ldslower.options import Options
from ldslower.relayout.dynamic import dynamic_names
from ldslower.relayout.ownership import is_only_in_kernels
from ldslower.relayout.rewrite import remapped
from ldslower.relayout.search import Proposal, RemapSearch, described, saves_enough
from ldslower.relayout.sight import ObstacleError
from ldslower.simulate.simulator import Simulator

_MOST_FAILURES = 3
"""A variable stays as it is once so many remaps of it have failed."""
_INSTRUCTION_BYTES = 8
_TIED = because("a variable tied to it stays")


@dataclass(frozen=True)
class Growth:
    """The bytes that the chosen remaps are expected to add to one kernel."""

    lds: int
    """This includes what alignment may add."""
    code: int


class Choice:
    """The remaps that are chosen in one module, and those that trials have ruled out."""

    def __init__(
        self,
        given: Analyses,
        machine: Machine,
        options: Options,
        unshared: Collection[str],
        users: Iterable[tuple[str, str, bool]],
        static: Collection[str],
    ) -> None:
        """`users` has each variable of the module, a kernel that reaches it, and whether that kernel is in the module.

        See `why_not_owned` for `unshared`. `static` are those that have a size in any module, if not in this one.
        """
        self.chosen: list[Proposal] = []
        self.relaid = self._given = given
        """The module with the chosen remaps, if there are any."""
        self._machine, self._options, self._unshared = machine, options, unshared
        self._search = search = RemapSearch(Simulator(given, machine, options), dict(options.found_launches), unshared)
        self._cycles: dict[str, list[int]] = {}
        self._banned: set[Proposal] = set()
        self._failures = Counter[str]()
        self._reasons: dict[str, Reason] = {}
        self._wanted = list(dict.fromkeys(name for kernel in search.reach for name in search.conflicting(kernel)))
        for name in [name for name in self._wanted if name in search.reach]:
            if any(one in static for one in dynamic_names(given.module, given.module.functions[name])):
                self._wanted.remove(name)
                self._reasons[name] = because("another module defines it")
        for name, kernel, is_here in users:
            if name not in self._wanted or name in search.reach or (is_here and name in search.reach.get(kernel, ())):
                continue
            if not is_only_in_kernels(given, given.module.variables[name]) and search.candidates(name):
                self._wanted.remove(name)
                self._reasons[name] = because("{} reaches it by calls that cannot be evaluated", kernel_named(kernel))

    def choose(self, kernels: Iterable[KernelPlan]) -> None:
        """Takes the best candidates that are left, and rewrites the module. `kernels` are planned without remaps."""
        rooms = {one.name: self._search.room_at_launches(one.name, one.shape, one.size, one.budget) for one in kernels}
        while (chosen := self._search.choose(self._wanted, rooms, self._banned)) != self.chosen:
            self.chosen, self._cycles = chosen, {}
            try:
                if chosen:
                    self._rewrite()
            except ObstacleError as obstacle:
                # Families with the same remap are rewritten together, and a proof that held for each alone may fail
                # then.
                self.reject(None, obstacle.reason)

    def _rewrite(self) -> None:
        remaps = {name: candidate.remap for candidate in self.chosen for name in candidate.names}
        self.relaid = Analyses(remapped(self._given.module, self._machine, remaps, self._unshared))

    def is_faster(self) -> bool:
        """Does the simulator confirm the gain in the rewritten code? A kernel that fails loses its remaps."""
        simulator = Simulator(self.relaid, self._machine, self._options)
        for kernel in dict.fromkeys(kernel for candidate in self.chosen for kernel in candidate.kernels):
            usages = self._search.usages(kernel)
            self._cycles[kernel] = after = [usage.cycles_in(simulator) for usage in usages]
            saved = [usage.cycles - cycles for usage, cycles in zip(usages, after, strict=True)]
            if not saves_enough(usages, saved):
                fault = (
                    "takes more LDS cycles at a launch"
                    if min(saved) < 0
                    else "saves less than a fifth of its LDS cycles"
                )
                self.reject(kernel, because("the remapped code of {} {}", kernel_named(kernel), fault))
        return self._banned.isdisjoint(self.chosen)

    def reject(self, kernel: str | None, reason: Reason) -> None:
        """Rules out the chosen remaps that reach a kernel, or all of them."""
        for candidate in self.chosen:
            if candidate not in self._banned and (kernel is None or kernel in candidate.kernels):
                self._banned.add(candidate)
                self._failures.update(candidate.names)
                self._reasons.update((name, self._reasons.get(name, reason)) for name in candidate.names)
        self._wanted = [name for name in self._wanted if self._failures[name] < _MOST_FAILURES]

    def reject_as_large(self, kernel: str) -> None:
        """Where one remap made too much code by splitting accesses, so would any that splits them as finely."""
        own = [candidate for candidate in self.chosen if kernel in candidate.kernels]
        if len(own) == 1 and own[0].parts:
            others = self._search.candidates(own[0].names[0])
            self._banned.update(other for other in others if other.parts >= own[0].parts)

    def give_up(self, reason: Reason) -> None:
        self.reject(None, reason)
        self.chosen, self._cycles = [], {}

    def growth(self, kernel: str) -> Growth | None:
        """None if no variable of the kernel is remapped."""
        own = [candidate for candidate in self.chosen if kernel in candidate.kernels]
        added = (self._search.added_bytes(one, kernel) + WIDEST_ACCESS * len(one.names) for one in own)
        return Growth(sum(added), _INSTRUCTION_BYTES * sum(one.instructions for one in own)) if own else None

    def remaps_of(self, kernel: str) -> dict[str, Remap]:
        reached = self._search.reach.get(kernel, ())
        return {name: candidate.remap for candidate in self.chosen for name in candidate.names if name in reached}

    def explained(self, name: str) -> Relayout | None:
        """What became of each conflicting variable of a kernel, and why. None if it has no such variable.

        The cycles are those of the launch that loses the most.
        """
        if name not in self._search.reach:
            return None
        search, remaps, usages = self._search, self.remaps_of(name), self._search.usages(name)
        holders = {one: (one, _TIED) for one in sorted(remaps) if one != name}
        holders |= {one: found for usage in reversed(usages) for one, found in usage.with_conflicts.items()}
        reasons, conflicting, decisions = search.reasons | self._reasons, search.conflicting(name), []
        for holder, (one, why) in holders.items():
            subject = f"@{holder}" if holder in self._given.module.variables else holder
            if one in remaps:
                decisions.append(Decision(name, subject, True, because("{}", described(remaps[one]))))
            else:
                decisions.append(Decision(name, subject, False, reasons.get(one, _TIED if one in conflicting else why)))
        if not decisions:
            return None
        worst = max(range(len(usages)), key=lambda index: usages[index].lost)
        before = usages[worst].cycles
        after = self._cycles[name][worst] if name in self._cycles else before
        return Relayout(before, after, tuple(sorted(decisions, key=lambda one: not one.done)))
