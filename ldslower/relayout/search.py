"""Finds the remaps that are worth trying. A mistake here costs speed and nothing else."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from ldslower.amdgpu.target import shape_for
from ldslower.analysis.offsets import Unknown
from ldslower.analysis.remaps import Padding, Remap
from ldslower.decisions import Reason, because
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.relayout.formulas import Calculation, Formula, pieces_of, size_after, steps_in, total_of
from ldslower.relayout.rewrite import largest_size, sight_of
from ldslower.relayout.sight import Family, ObstacleError
from ldslower.simulate.events import Site
from ldslower.simulate.guessing import SAMPLES
from ldslower.simulate.lanes import DATA, MADE_UP, STEERED
from ldslower.simulate.launch import Group
from ldslower.simulate.remap_costs import RemapCosts, paddings_for, paddings_of_rows, swizzles_for
from ldslower.simulate.simulator import Simulation, Simulator
from ldslower.simulate.widths import Transfer
from ldslower.simulate.world import Sample

LEAST_SHARE_SAVED = 0.2
"""Of a kernel's LDS cycles. A kernel that would gain less is left as it is."""
_LEAST_SHARE_OF_ONE = 0.03
_LEAST_CYCLES = 8
_MOST_STRIDES = 4
_SMALL_COUNTS = 32, 8
_UNSEEN_TRIPS = 16
"""A loop that indexes by loaded data counts so many times more than it was simulated, as long loops are cut short.

A remap cannot help such a loop, and its cost there must not go unseen.
"""

_SMALL_GAIN = because("no padding or swizzle saves a fifth of the LDS cycles of each kernel that uses it")
_TOO_DEAR = because("the instructions that a remap adds would cost more than the cycles that it saves")
_DEAR_SWIZZLE = because("a swizzle would add more instructions than it saves cycles")
_NO_ROOM = because("a remap would exceed the kernel's budget")

_Bases = list[tuple[Instruction, Formula]]
"""Accesses, each with the run-time part of its address."""


@dataclass(frozen=True)
class Proposal:
    """One remap for one family."""

    names: tuple[str, ...]
    remap: Remap
    saved: tuple[tuple[str, int], ...]
    """Each kernel that reaches the family, with the cycles that it saves."""
    worth: float
    """Those cycles, less one for each instruction that a wave executes in addition."""
    instructions: int = 0
    """How many it is expected to add to the code."""

    @property
    def kernels(self) -> list[str]:
        return [kernel for kernel, _ in self.saved]


def described(remap: Remap) -> str:
    if isinstance(remap, Padding):
        return f"{remap.pad} bytes of padding after every {remap.row}"
    return f"the byte at offset o moves to o ^ (o >> {remap.shift} & {(1 << remap.bits) - 1}) * {remap.granule}"


def _bytes_moved(simulation: Simulation) -> int:
    return sum(one.count * one.size * len(one.items) for one in simulation.transfers)


def _written(bases: _Bases) -> int:
    """How many instructions the code needs to compute these addresses."""
    distinct = {base for _, base in bases}
    return len(distinct) + len({step for base in distinct for step in steps_in(base)})


def _straying(simulation: Simulation) -> set[Site]:
    return {access.site for access in simulation.trace.accesses if access.is_outside and not access.depends & DATA}


def _fitted(simulation: Simulation) -> tuple[Simulation, Sample | None]:
    """A simulation whose accesses stay inside their variables, if one can be found, and the arguments that it used.

    A made-up argument that counts elements may be too large, which hides conflicts. Smaller ones are then tried.
    """
    straying = _straying(simulation)
    hidden = sum(site.cost.lost for site in simulation.sites if site.site in straying)
    if hidden > LEAST_SHARE_SAVED * simulation.cost.cycles and simulation.trace.depends & MADE_UP:
        for number in dict.fromkeys((simulation.group.count, *_SMALL_COUNTS)):
            sample = replace(SAMPLES[0], number=number)
            other = simulation.under(sample)
            if not _straying(other) and 2 * other.coverage >= simulation.coverage:
                return other, sample
    return simulation, None


class BankUsage:
    """What the search keeps of one kernel's simulation.

    Conflicts count for nothing if the address comes from made-up data, or if the instruction leaves its variable, as it
    does under a wrong guess at the launch or at a loop's trips.
    """

    def __init__(self, simulation: Simulation) -> None:
        simulation, self._sample = _fitted(simulation)
        self.cycles = simulation.cost.cycles
        self.group: Group = simulation.group
        self._bytes = _bytes_moved(simulation)
        self.transfers: dict[str, list[Transfer]] = {}
        straying = {access.site for access in simulation.trace.accesses if access.is_outside}
        for transfer in simulation.transfers if simulation.cost.lost else ():
            variable = transfer.region.variable or simulation.holder_of(transfer).variable
            if variable and not transfer.depends & (DATA | STEERED) and transfer.site not in straying:
                self.transfers.setdefault(variable.name, []).append(transfer)
        self.accesses = {name: RemapCosts(listed, self.group) for name, listed in self.transfers.items()}
        self.costs = {name: accesses.cost() for name, accesses in self.accesses.items()}
        self.executions: dict[int, float] = defaultdict(float)
        """How often the average wave runs each LDS instruction, by its place in the text."""
        self.lookups = {access.site[0].start for access in simulation.trace.accesses if access.depends & DATA}
        """The places of the LDS instructions whose address comes from loaded data."""
        runs = Counter((access.site[0].start, access.pattern) for access in simulation.trace.accesses)
        for (place, pattern), count in runs.items():
            self.executions[place] += count * len(set((pattern.items // self.group.wave).tolist())) / self.group.waves

    def cycles_in(self, relaid: Simulation) -> int:
        """The cycles of the rewritten kernel, scaled to the same bytes moved, as its run may end elsewhere."""
        relaid.group = self.group
        relaid = relaid.under(self._sample) if self._sample else relaid
        moved = _bytes_moved(relaid)
        return round(relaid.cost.cycles * self._bytes / moved) if moved else self.cycles

    @property
    def conflicting(self) -> list[str]:
        """The variables that lose enough cycles to be looked at."""
        lost = {name: cost.lost for name, cost in self.costs.items()}
        if sum(lost.values()) < max(LEAST_SHARE_SAVED * self.cycles, _LEAST_CYCLES):
            return []
        return [name for name in lost if lost[name] >= _LEAST_SHARE_OF_ONE * self.cycles]

    def saved(self, names: Iterable[str], remap: Remap, roughly: bool) -> int:
        cycles_of = RemapCosts.estimate if roughly else lambda accesses, remap: accesses.cost(remap).cycles
        return sum(
            self.costs[name].cycles - cycles_of(self.accesses[name], remap) for name in names if name in self.costs
        )

    def added_by_splitting(self, names: Iterable[str], remap: Remap) -> float:
        """The instructions that splitting wide accesses adds, over all waves.

        A `ds_read2` or `ds_write2` takes two pieces.
        """
        wide = (one for name in names for one in self.transfers.get(name, ()) if one.size > remap.granule)
        return sum(one.count * (one.size / remap.granule - 1) / 2 * len(one.items) / self.group.wave for one in wide)


class RemapSearch:
    """Searches for the remaps of one module, which must not be lowered yet."""

    def __init__(self, simulator: Simulator, unshared: Collection[str] = (), breadth: int = 8) -> None:
        """See `why_not_owned` for `unshared`. Of each kind of remap, `breadth` have their formulas worked out."""
        self._breadth = breadth
        self.simulator = simulator
        self.reasons: dict[str, Reason] = {}
        """Why a variable with conflicts has no candidate, or none that was chosen."""
        self._sight = sight_of(simulator.module, simulator.machine, unshared)
        self._usages: dict[str, BankUsage] = {}
        self._candidates: dict[str, list[Proposal]] = {}
        self._against_swizzles: dict[tuple[str, ...], Reason] = {}

    @cached_property
    def reach(self) -> dict[str, set[str]]:
        """The functions and variables of each kernel that uses LDS."""
        simulator = self.simulator
        return {kernel.name: {one.name for one in simulator.reached_by(kernel)} for kernel in simulator.kernels}

    def usage(self, kernel: str, simulation: Simulation | None = None) -> BankUsage:
        """The kernel's use of the banks. It is simulated unless `simulation` is given."""
        if kernel not in self._usages:
            self._usages[kernel] = BankUsage(
                simulation or self.simulator.simulate(self.simulator.module.functions[kernel])
            )
        return self._usages[kernel]

    def added_bytes(self, candidate: Proposal, kernel: str) -> int:
        variables = self.simulator.module.variables
        sizes = (variables[name].tail.type.size for name in candidate.names if name in self.reach[kernel])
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

    def would_remap(self, simulation: Simulation) -> set[str]:
        """The variables of a kernel for which `--relayout` would try a remap, as far as is known without a plan."""
        names = self.usage(simulation.kernel.name, simulation).conflicting
        kernels = {kernel for name in names for candidate in self.candidates(name) for kernel in candidate.kernels}
        chosen = self.choose(names, {kernel: self._room(kernel) for kernel in kernels})
        return {name for candidate in chosen for name in candidate.names}

    def _room(self, name: str) -> int:
        """The bytes by which a frame may grow if its variables share none."""
        module, kernel = self.simulator.module, self.simulator.module.functions[name]
        reached = (module.variables[one] for one in self.reach[name] if one in module.variables)
        sizes = [variable.tail.type.size for variable in reached if variable.is_lds and not variable.is_alias]
        shape = shape_for(self.simulator.machine, kernel.attributes, kernel.required_sizes)
        is_dynamic = 0 in sizes or any(parameter.type.space == types.LDS for parameter in kernel.parameters)
        return 0 if is_dynamic or not shape.processor.is_known else max(shape.budget(sum(sizes)) - sum(sizes), 0)

    def _with_enough_gain(self, chosen: list[Proposal]) -> list[Proposal]:
        while True:
            saved = Counter[str]()
            for candidate in chosen:
                saved.update(dict(candidate.saved))
            poor = {name for name in saved if saved[name] < max(LEAST_SHARE_SAVED * self.usage(name).cycles, 1)}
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
        usages = {kernel: self.usage(kernel) for kernel, reached in self.reach.items() if not reached.isdisjoint(names)}
        least = max(_LEAST_SHARE_OF_ONE * sum(usage.cycles for usage in usages.values()), 1)
        paddings, refused_paddings = self._best_of(self._paddings(family), family, usages, least)
        swizzles, refused_swizzles = self._best_of(swizzles_for(), family, usages, least)
        if not any(candidate.worth >= least for candidate in swizzles):
            against = refused_swizzles and because("under a swizzle {}", refused_swizzles)
            self._against_swizzles[names] = (
                _DEAR_SWIZZLE if swizzles else against or because("no swizzle saves enough cycles")
            )
        if worthwhile := [candidate for candidate in (*paddings, *swizzles) if candidate.worth >= least]:
            return worthwhile
        raise ObstacleError(_TOO_DEAR if paddings or swizzles else refused_paddings or refused_swizzles or _SMALL_GAIN)

    def _best_of(
        self, remaps: Iterable[Remap], family: Family, usages: Mapping[str, BankUsage], least: float
    ) -> tuple[list[Proposal], Reason | None]:
        """The remaps that save most, and the obstacle to the best one that cannot be proved right."""
        names = family.names
        gains = {
            remap: sum(one.saved(names, remap, True) - one.added_by_splitting(names, remap) for one in usages.values())
            for remap in remaps
        }
        weighed, refusal = list[Proposal](), None
        for remap in sorted(gains, key=lambda remap: -gains[remap]):
            if gains[remap] < least or len(weighed) == self._breadth:
                break
            try:
                weighed.append(self._candidate(family, remap, usages))
            except ObstacleError as obstacle:
                refusal = refusal or obstacle.reason
        return weighed, refusal

    def _paddings(self, family: Family) -> list[Padding]:
        """The optimiser flattens arrays, so the strides of the indices suggest rows as well as the types do."""
        strides = Counter(abs(factor) for access in family.accesses for _, factor in access.located.offset.terms)
        size = largest_size(self.simulator.module, family)
        rows = [stride for stride, _ in strides.most_common() if 8 <= stride < size and stride % 4 == 0]
        declared = (
            one for name in family.names for one in paddings_for(self.simulator.module.variables[name].tail.type)
        )
        return list(dict.fromkeys([*paddings_of_rows(rows[:_MOST_STRIDES]), *declared]))

    def _candidate(self, family: Family, remap: Remap, usages: Mapping[str, BankUsage]) -> Proposal:
        bases = self._bases(family, remap)
        saved = tuple((kernel, usage.saved(family.names, remap, False)) for kernel, usage in usages.items())
        instructions = sum(max(_written(after) - _written(before), 0) for _, (before, after) in bases)
        candidate, worth = Proposal(family.names, remap, saved, 0, instructions), 0.0
        for kernel, cycles in saved:
            usage, steps = usages[kernel], dict[str, float]()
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
        size, found = largest_size(self.simulator.module, family), []
        for version, view in family.views.items():
            before = [(one.use.instruction, total_of(one.located.offset.terms)) for one in view.accesses]
            after = [
                (one.use.instruction, piece.computed) for one in view.accesses for piece in pieces_of(one, remap, size)
            ]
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
