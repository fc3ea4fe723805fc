"""Finds the remaps that are worth trying. A mistake here costs speed and nothing else."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from ldslower.amdgpu.target import Shape, shape_for
from ldslower.analysis.offsets import Unknown
from ldslower.analysis.remaps import Padding, Remap
from ldslower.decisions import Reason, because
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.relayout.formulas import Calculation, Formula, Piece, pieces_of, size_after, steps_in, total_of
from ldslower.relayout.sight import Family, ObstacleError, Sight
from ldslower.relayout.usage import LEAST_SHARE_OF_ONE, LEAST_SHARE_SAVED, BankUsage, name_of
from ldslower.simulate.holders import Holder
from ldslower.simulate.launch import Launch
from ldslower.simulate.remap_costs import paddings_for, paddings_of_rows, swizzles_for
from ldslower.simulate.simulator import Simulation, Simulator

_MOST_STRIDES = 4
_UNSEEN_TRIPS = 16
"""A loop that indexes by loaded data counts so many times more than it was simulated, as long loops are cut short.

A remap cannot help such a loop, and its cost there must not go unseen.
"""

_SMALL_GAIN = because("no padding or swizzle saves a fifth of the LDS cycles of each kernel that uses it")
_TOO_DEAR = because("the instructions that a remap adds would cost more than the cycles that it saves")
_DEAR_SWIZZLE = because("a swizzle would add more instructions than it saves cycles")
_LOSES = because("each remap that helps one launch would add cycles to another")
_NO_ROOM = because("a remap would exceed the kernel's budget")

_Usages = Mapping[str, Sequence[BankUsage]]
_Bases = list[tuple[Instruction, Formula]]
"""Accesses, each with the run-time part of its address."""


@dataclass(frozen=True)
class Proposal:
    """One remap for one family."""

    names: tuple[str, ...]
    remap: Remap
    saved: tuple[tuple[str, tuple[int, ...]], ...]
    """Each kernel that reaches the family, with the cycles that it saves at each of its launches."""
    worth: float
    """Those cycles, less one for each instruction that a wave executes in addition."""
    instructions: int = 0
    """How many it is expected to add to the code."""
    parts: int = 0
    """The accesses that it adds by splitting others."""

    @property
    def kernels(self) -> list[str]:
        return [kernel for kernel, _ in self.saved]


def described(remap: Remap) -> str:
    if isinstance(remap, Padding):
        return f"{remap.pad} bytes of padding after every {remap.row}"
    return f"the byte at offset o moves to o ^ (o >> {remap.shift} & {(1 << remap.bits) - 1}) * {remap.granule}"


def _written(bases: _Bases) -> int:
    """How many instructions the code needs to compute these addresses."""
    distinct = {base for _, base in bases}
    return len(distinct) + len({step for base in distinct for step in steps_in(base)})


def saves_enough(usages: Sequence[BankUsage], saved: Sequence[int]) -> bool:
    """Does a kernel save a fifth of its cycles at one of its launches, and lose at none?"""
    pairs = zip(usages, saved, strict=True)
    return min(saved) >= 0 and any(cycles >= max(LEAST_SHARE_SAVED * usage.cycles, 1) for usage, cycles in pairs)


class RemapSearch:
    """Searches for the remaps of one module, which must not be lowered yet."""

    def __init__(
        self,
        simulator: Simulator,
        launches: Mapping[str, Sequence[Launch]],
        unshared: Collection[str] = (),
        breadth: int = 8,
    ) -> None:
        """`launches` are those that the program makes. See `why_not_owned` for `unshared`.

        Of each kind of remap, `breadth` have their formulas worked out.
        """
        self._launches = launches
        self._breadth = breadth
        self.simulator = simulator
        self.reasons: dict[str, Reason] = {}
        """Why a variable with conflicts has no candidate, or none that was chosen."""
        self._sight = Sight(simulator.analyses, simulator.machine, unshared)
        self._usages: dict[str, list[BankUsage]] = {}
        self._candidates: dict[str, list[Proposal]] = {}
        self._foreseen: dict[tuple[str, ...], list[Proposal]] = {}
        self._against_swizzles: dict[tuple[str, ...], Reason] = {}

    @cached_property
    def reach(self) -> dict[str, set[str]]:
        """The functions and variables of each kernel that uses LDS."""
        simulator = self.simulator
        return {kernel.name: {one.name for one in simulator.reached_by(kernel)} for kernel in simulator.kernels}

    def usages(self, name: str, known: Simulation | None = None) -> list[BankUsage]:
        """A kernel's use of the banks at each of its launches. `known` spares the simulation of one."""
        if name not in self._usages:
            simulator, kernel = self.simulator, self.simulator.module.functions[name]
            self._usages[name] = [
                BankUsage(known if known and known.launch == launch else simulator.simulate(kernel, launch))
                for launch in simulator.launches_of(kernel, self._launches.get(name, ()))
            ]
        return self._usages[name]

    def conflicting(self, kernel: str) -> list[str]:
        return list(dict.fromkeys(name for usage in self.usages(kernel) for name in usage.conflicting))

    def added_bytes(self, candidate: Proposal, kernel: str) -> int:
        variables = self.simulator.module.variables
        static = (name for name in candidate.names if name in variables and name in self.reach[kernel])
        sizes = (variables[name].tail.type.size for name in static)
        return sum(size_after(candidate.remap, size) - size for size in sizes)

    def choose(
        self, names: Iterable[str], rooms: Mapping[str, int], banned: Collection[Proposal] = ()
    ) -> list[Proposal]:
        """At most one for each of these variables. `rooms` has the bytes by which each kernel may grow."""
        offered = list(dict.fromkeys(one for name in names for one in self.candidates(name) if one not in banned))
        left, chosen, taken = dict(rooms), [], set[str]()
        for candidate in sorted(offered, key=lambda one: -one.worth):
            if not taken.isdisjoint(candidate.names):
                continue
            added = {kernel: self.added_bytes(candidate, kernel) for kernel in candidate.kernels}
            if any(count > left[kernel] for kernel, count in added.items()):
                against = self._against_swizzles.get(candidate.names)
                reason = because("padding would exceed the kernel's budget, and {}", against) if against else _NO_ROOM
                self.reasons.update(dict.fromkeys(candidate.names, reason))
                continue
            left.update((kernel, left[kernel] - count) for kernel, count in added.items())
            chosen.append(candidate)
            taken.update(candidate.names)
        return self._with_enough_gain(chosen)

    def would_remap(self, simulation: Simulation, holder: Holder) -> bool:
        """Would `--relayout` try a remap of this, as far as is known without a plan?"""
        self.usages(simulation.kernel.name, simulation)
        names = tuple(self.conflicting(simulation.kernel.name))
        if names not in self._foreseen:
            kernels = {kernel for name in names for candidate in self.candidates(name) for kernel in candidate.kernels}
            self._foreseen[names] = self.choose(names, {kernel: self._room(kernel) for kernel in kernels})
        return any(name_of(holder, simulation) in candidate.names for candidate in self._foreseen[names])

    def _room(self, name: str) -> int:
        """The bytes by which a frame may grow if its variables share none."""
        module, kernel = self.simulator.module, self.simulator.module.functions[name]
        reached = (module.variables[one] for one in self.reach[name] if one in module.variables)
        sizes = [variable.tail.type.size for variable in reached if variable.is_lds and not variable.is_alias]
        shape = shape_for(self.simulator.machine, kernel.attributes, kernel.required_sizes)
        is_dynamic = 0 in sizes or any(parameter.type.space == types.LDS for parameter in kernel.parameters)
        if is_dynamic or not shape.processor.is_known:
            return 0
        return self.room_at_launches(name, shape, sum(sizes), shape.budget(sum(sizes)))

    def room_at_launches(self, kernel: str, shape: Shape, size: int, budget: int) -> int:
        """The bytes that a frame may gain. Its budget is for large groups, and a known launch may have less room."""
        rooms = [budget - size]
        for usage in self.usages(kernel) if kernel in self.reach else ():
            if not usage.group.is_guess:
                total = size + (usage.launch.dynamic_bytes or 0)
                rooms.append(shape.launched_with(usage.group.sizes).budget(total) - total)
        return max(min(rooms), 0)

    def _with_enough_gain(self, chosen: list[Proposal]) -> list[Proposal]:
        while True:
            saved: dict[str, list[tuple[int, ...]]] = {}
            for kernel, cycles in (pair for candidate in chosen for pair in candidate.saved):
                saved.setdefault(kernel, []).append(cycles)
            totals = {kernel: list(map(sum, zip(*listed, strict=True))) for kernel, listed in saved.items()}
            poor = {kernel for kernel in totals if not saves_enough(self.usages(kernel), totals[kernel])}
            if not poor:
                return chosen
            for candidate in chosen:
                if not poor.isdisjoint(candidate.kernels):
                    self.reasons.update(dict.fromkeys(candidate.names, _SMALL_GAIN))
            chosen = [candidate for candidate in chosen if poor.isdisjoint(candidate.kernels)]

    def candidates(self, name: str) -> list[Proposal]:
        if name not in self._candidates:
            try:
                family = self._sight.family_of({name})
                self._candidates.update(dict.fromkeys(family.names, self._weighed(family)))
            except ObstacleError as obstacle:
                self._candidates[name], self.reasons[name] = [], obstacle.reason
        return self._candidates[name]

    def _weighed(self, family: Family) -> list[Proposal]:
        """Raises `ObstacleError` if there is none, with the reason against the one that saves most."""
        names = family.names
        kernels = names if family.size is None else [one for one in self.reach if not self.reach[one].isdisjoint(names)]
        usages = {kernel: self.usages(kernel) for kernel in kernels}
        least = max(LEAST_SHARE_OF_ONE * sum(max(one.cycles for one in listed) for listed in usages.values()), 1)
        paddings, refused_paddings = self._best_of(self._paddings(family), family, usages, least)
        swizzles, refused_swizzles = self._best_of(swizzles_for(), family, usages, least)
        if not any(candidate.worth >= least for candidate in swizzles):
            against = refused_swizzles and because("under a swizzle {}", refused_swizzles)
            self._against_swizzles[names] = (
                _DEAR_SWIZZLE if swizzles else against or because("no swizzle saves enough cycles")
            )
        if worthwhile := [candidate for candidate in (*paddings, *swizzles) if candidate.worth >= least]:
            return worthwhile
        functions = self.simulator.module.functions
        would_serve = any(all(saves_enough(usages[kernel], saved) for kernel, saved in one.saved) for one in paddings)
        if would_serve and not all(functions[kernel].required_sizes for kernel in kernels):
            raise ObstacleError(because("{}; with --launch, a padding may need fewer", _TOO_DEAR))
        raise ObstacleError(_TOO_DEAR if paddings or swizzles else refused_paddings or refused_swizzles or _SMALL_GAIN)

    def _best_of(
        self, remaps: Iterable[Remap], family: Family, usages: _Usages, least: float
    ) -> tuple[list[Proposal], Reason | None]:
        """The remaps that save most, and the obstacle to the best one that cannot be proved right."""
        names, every = family.names, [usage for listed in usages.values() for usage in listed]
        gains = {
            remap: sum(one.roughly_saved(names, remap) - one.added_by_splitting(names, remap) for one in every)
            for remap in remaps
        }
        weighed, refusal = list[Proposal](), None
        for remap in sorted(gains, key=lambda remap: -gains[remap]):
            if gains[remap] < least or len(weighed) == self._breadth:
                break
            if len(every) > 1 and any(one.saved(names, remap) < 0 for one in every):
                refusal = refusal or _LOSES
                continue
            try:
                weighed.append(self._candidate(family, remap, usages))
            except ObstacleError as obstacle:
                refusal = refusal or obstacle.reason
        return weighed, refusal

    def _paddings(self, family: Family) -> list[Padding]:
        """The optimiser flattens arrays, so the strides of the indices suggest rows as well as the types do."""
        if (size := family.size) is None:
            return []
        strides = Counter(abs(factor) for access in family.accesses for _, factor in access.located.offset.terms)
        rows = [stride for stride, _ in strides.most_common() if 8 <= stride < size and stride % 4 == 0]
        declared = (
            one for name in family.names for one in paddings_for(self.simulator.module.variables[name].tail.type)
        )
        return list(dict.fromkeys([*paddings_of_rows(rows[:_MOST_STRIDES]), *declared]))

    def _candidate(self, family: Family, remap: Remap, usages: _Usages) -> Proposal:
        bases = self._bases(family, remap)
        saved = tuple(
            (kernel, tuple(one.saved(family.names, remap) for one in listed)) for kernel, listed in usages.items()
        )
        instructions = sum(max(_written(after) - _written(before), 0) for _, (before, after) in bases)
        parts = sum(len(after) - len(before) for _, (before, after) in bases)
        candidate, worth = Proposal(family.names, remap, saved, 0, instructions, parts), 0.0
        each = ((kernel, *pair) for kernel, listed in saved for pair in zip(usages[kernel], listed, strict=True))
        for kernel, usage, cycles in each:
            steps = dict[str, float]()
            for function, (before, after) in bases:
                if function.name in self.reach[kernel]:
                    added = self._executed(function, after, usage) - self._executed(function, before, usage)
                    steps[function.name] = max(steps.get(function.name, 0), added)
            worth += cycles - usage.group.waves * sum(steps.values()) - usage.added_by_splitting(family.names, remap)
            # Between equals, the one that takes fewer bytes wins.
            worth -= self.added_bytes(candidate, kernel) / (1 << 16)
        return replace(candidate, worth=worth)

    def _bases(self, family: Family, remap: Remap) -> list[tuple[Function, tuple[_Bases, _Bases]]]:
        """For each version of a function, the addresses of its accesses without the remap and with it."""
        size, found = family.size, []
        for version, view in family.views.items():
            before = [(one.use.instruction, total_of(one.located.offset.terms)) for one in view.accesses]
            after: _Bases = []
            # Unrolled code repeats its addresses.
            known: dict[object, list[Piece]] = {}
            for one in view.accesses:
                key = one.located, one.size, one.align, one.is_atomic_or_volatile, one.least_part, one.is_copy
                known[key] = pieces = known.get(key) or pieces_of(one, remap, size)
                after += ((one.use.instruction, piece.computed) for piece in pieces)
            found.append((version.function, (before, after)))
        return found

    def _executed(self, function: Function, bases: _Bases, usage: BankUsage) -> float:
        """The instructions that one wave spends on these. Each distinct base costs an addition beside its steps.

        A step leaves the loops in which its operands do not change. Nested loops are taken to have equal trips.
        """
        flow, times = self._sight.analyses.flow(function), dict[tuple[Formula, bool], float]()

        @cache
        def depth_of(formula: Formula) -> int:
            if isinstance(formula, Calculation):
                return max(depth_of(formula.left), depth_of(formula.right))
            if isinstance(formula, Unknown) and formula.rank >= 0:
                return flow.loop_depth.get(flow.body.instructions[formula.rank].block, 0)
            return 0

        def weight_of(access: Instruction) -> tuple[float, int]:
            depth, executions = flow.loop_depth.get(access.block, 0), usage.executions.get(access.start, 1)
            return executions * (_UNSEEN_TRIPS if depth and access.start in usage.lookups else 1), depth

        alike = ((base, *weight_of(access)) for access, base in bases)
        for base, executions, depth in dict.fromkeys(alike):
            for key in [(base, True), *((step, False) for step in steps_in(base))]:
                share = min(depth_of(key[0]) / depth, 1) if depth else 1
                times[key] = max(times.get(key, 0), min(executions, executions**share))
        return sum(times.values())
