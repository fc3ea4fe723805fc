"""What the search keeps of one kernel's simulation at one launch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from ldslower.analysis.remaps import Remap, Swizzle
from ldslower.decisions import Reason, because
from ldslower.simulate.events import Site
from ldslower.simulate.guessing import SAMPLES
from ldslower.simulate.holders import Holder
from ldslower.simulate.lanes import DATA, MADE_UP, STEERED
from ldslower.simulate.remap_costs import RemapCosts
from ldslower.simulate.simulator import Simulation, Simulator
from ldslower.simulate.widths import Transfer
from ldslower.simulate.world import Sample

LEAST_SHARE_SAVED = 0.2
"""Of a kernel's LDS cycles. A kernel that would gain less is left as it is."""
LEAST_SHARE_OF_ONE = 0.03
_LEAST_CYCLES = 8
_SMALL_COUNTS = 32, 8

_TOO_FEW = because("its conflicts take too few of the kernel's LDS cycles")
_BY_DATA = because("its conflicts depend on loaded data")
_STRAYING = because("its simulated accesses leave it, so the launch or the arguments that were assumed are wrong")


def name_of(holder: Holder, simulation: Simulation) -> str:
    """The name by which it is remapped. All that a launch adds goes by the kernel's."""
    return holder.variable.name if holder.variable and not holder.is_dynamic else simulation.kernel.name


def _bytes_moved(simulation: Simulation) -> int:
    return sum(one.count * one.size * len(one.items) for one in simulation.transfers)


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
    """A kernel's accesses to each variable, ready to be costed under remaps.

    Conflicts count for nothing if the address comes from made-up data, or if the instruction leaves its variable, as it
    does under a wrong guess at the launch or at a loop's trips.
    """

    def __init__(self, given: Simulation) -> None:
        simulation, self._sample = _fitted(given)
        self._kernel, self.launch = simulation.kernel.name, simulation.launch
        self.cycles, self.lost, self.group = simulation.cost.cycles, simulation.cost.lost, simulation.group
        self._bytes = _bytes_moved(simulation)
        self._transfers: dict[str, list[Transfer]] = {}
        straying = {access.site for access in simulation.trace.accesses if access.is_outside}
        names = {(site.site, site.holder.region): name_of(site.holder, simulation) for site in simulation.sites}
        for transfer in simulation.transfers:
            if not transfer.depends & (DATA | STEERED) and transfer.site not in straying:
                self._transfers.setdefault(names[transfer.site, transfer.region], []).append(transfer)
        self._accesses = {name: RemapCosts(listed, self.group) for name, listed in self._transfers.items()}
        self.with_conflicts: dict[str, tuple[str, Reason]] = {}
        """By the name of each holder that loses a cycle, its `name_of`, and why it stays if it is not `conflicting`."""
        for site in (site for site in (*simulation.sites, *given.sites) if site.cost.lost):
            why = _BY_DATA if site.depends_on == "data" else _STRAYING if site.site in straying else _TOO_FEW
            self.with_conflicts.setdefault(
                site.holder.name_in(simulation.kernel), (name_of(site.holder, simulation), why)
            )
        self.executions: dict[int, float] = defaultdict(float)
        """How often the average wave runs each LDS instruction, by its place in the text."""
        self.lookups = {access.site[0].start for access in simulation.trace.accesses if access.depends & DATA}
        """The places of the LDS instructions whose address comes from loaded data."""
        runs = Counter((access.site[0].start, access.pattern) for access in simulation.trace.accesses)
        waves = {one: len(set((one.items // self.group.wave).tolist())) for one in {pattern for _, pattern in runs}}
        for (place, pattern), count in runs.items():
            self.executions[place] += count * waves[pattern] / self.group.waves

    def cycles_in(self, simulator: Simulator) -> int:
        """The cycles of the rewritten kernel, scaled to the same bytes moved, as its run may end elsewhere."""
        relaid = simulator.simulate(simulator.module.functions[self._kernel], self.launch)
        relaid.group = self.group
        relaid = relaid.under(self._sample) if self._sample else relaid
        moved = _bytes_moved(relaid)
        return round(relaid.cost.cycles * self._bytes / moved) if moved else self.cycles

    @cached_property
    def conflicting(self) -> list[str]:
        """The variables that lose enough cycles to be looked at."""
        least = max(LEAST_SHARE_SAVED * self.cycles, _LEAST_CYCLES)
        lost = {name: accesses.cost().lost for name, accesses in self._accesses.items() if self.lost >= least}
        if sum(lost.values()) < least:
            return []
        return [name for name in lost if lost[name] >= LEAST_SHARE_OF_ONE * self.cycles]

    def _costed(self, names: Iterable[str], remap: Remap) -> Iterator[tuple[RemapCosts, Remap]]:
        """Dynamic LDS gets as much of a swizzle as its size allows. An unknown size is taken to allow all."""
        for name in (name for name in names if name in self._accesses):
            size = self.launch.dynamic_bytes if name == self._kernel else None
            yield self._accesses[name], remap.within(size) if size and isinstance(remap, Swizzle) else remap

    def saved(self, names: Iterable[str], remap: Remap) -> int:
        return sum(one.cost().cycles - one.cost(own).cycles for one, own in self._costed(names, remap))

    def roughly_saved(self, names: Iterable[str], remap: Remap) -> int:
        return sum(one.cost().cycles - one.estimate(own) for one, own in self._costed(names, remap))

    def added_by_splitting(self, names: Iterable[str], remap: Remap) -> float:
        """The instructions that splitting wide accesses adds, over all waves.

        A `ds_read2` or `ds_write2` takes two pieces.
        """
        widths = (pair for one, _ in self._costed(names, remap) for pair in one.lanes_by_width.items())
        return sum(lanes * max(size / remap.granule - 1, 0) / 2 / self.group.wave for size, lanes in widths)
