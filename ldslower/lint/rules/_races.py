"""Finds the races between waves, for the rules that report them or that must not repeat them.

Made-up values must not lead to a race that no real run has. So an address may not depend on data, and one that depends
on a sample must race for both a large and a small value, unless the large one cannot be real. `_lookups` has the
one exception for data, and `_excuses` the last doubts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np

from ldslower.lint.rules import _excuses
from ldslower.lint.rules._lookups import meetings
from ldslower.lint.subject import Subject
from ldslower.simulate.events import Access, Site
from ldslower.simulate.lanes import DATA, LATE, REREAD, STEERED, UNKNOWN, UNRELIABLE, Numbers
from ldslower.simulate.overlaps import Overlap, meeting, overlaps
from ldslower.simulate.simulator import Simulation
from ldslower.simulate.trace import Trace

_MOST_FOR_A_VARIABLE = 3
_MOST_INSTANCES = 4
"""How many instances of one pair of instructions are searched for a work-item that uses what it reads."""
_NEEDS_NARROW_WAVES = attrgetter("needs_narrow_waves")
"""Races that occur at any wave size sort first, so that a message blames the size only where it is the cause."""


@dataclass(frozen=True)
class Race:
    """One instance of a race. `earlier` came first in lockstep, which is probably the order that was intended."""

    trace: Trace
    earlier: Access
    later: Access
    overlap: Overlap
    place: int
    """The index into the overlap of the byte to show."""
    rests_on_data: bool = False
    """Does one of the addresses come from data?"""
    absent_from: Trace | None = None
    """A run with other arguments, in which the two do not race."""

    @property
    def is_sampled(self) -> bool:
        """Does one of the addresses depend on a made-up value?"""
        return any(self.trace.rests_on_samples(access.depends) for access in (self.earlier, self.later))

    @property
    def offset(self) -> int:
        return int(self.overlap.offsets[self.place])

    @property
    def items(self) -> tuple[int, int]:
        """The work-items of `earlier` and of `later`."""
        writer, other = int(self.overlap.writers[self.place]), int(self.overlap.others[self.place])
        if self.earlier is self.later:
            return min(writer, other), max(writer, other)
        return (writer, other) if self.earlier is self.overlap.write else (other, writer)

    @property
    def needs_narrow_waves(self) -> bool:
        """Would waves of 64 lanes put every such pair of work-items in lockstep?"""
        return bool((self.overlap.writers // 64 == self.overlap.others // 64).all())

    @property
    def is_out_of_step(self) -> bool:
        """Does a barrier stand between the two, which fails to order them because some waves have skipped one?"""
        epochs = self.trace.ordering.epochs
        return epochs[self.earlier].barriers is not epochs[self.later].barriers


_found = WeakKeyDictionary[Simulation, list[Race]]()


def races_of(subject: Subject) -> list[Race]:
    """The races that are worth a finding each."""
    simulation = subject.simulation
    if simulation not in _found:
        _found[simulation] = list(_distinct(subject)) if simulation.group.waves > 1 else []
    return _found[simulation]


def _distinct(subject: Subject) -> Iterator[Race]:
    seen: dict[object, int] = defaultdict(int)
    for race in (*sorted(_confirmed(subject.simulation), key=_NEEDS_NARROW_WAVES), *_on_data(subject.simulation)):
        # Unrolling makes many instructions of one line, and one missing barrier makes many pairs race.
        places = frozenset(subject.path(access.site) for access in (race.earlier, race.later))
        holder = subject.simulation.holder_at(race.later.region, race.offset)
        quota = subject.quota("race", race.earlier.site, race.later.site)
        keys = places, (race.earlier.region, race.trace.ordering.epochs[race.earlier].opened_by, quota)
        is_new = not any(seen[key] for key in keys) and seen[holder, quota] < _MOST_FOR_A_VARIABLE
        if is_new and (used := where_used(subject.simulation, race)) and (used := _unexcused(subject.simulation, used)):
            for key in (*keys, (holder, quota)):
                seen[key] += 1
            yield used


def _unexcused(simulation: Simulation, race: Race) -> Race | None:
    """None if the code is probably right."""
    if race.rests_on_data:
        return race
    if _excuses.is_spare_sum(simulation, race.overlap, race.trace):
        return None
    if not race.is_sampled or not (other := _excuses.run_without(simulation, race.overlap, _racing)):
        return race
    # A store that meets itself is a permutation that these arguments do not fit.
    is_right = race.earlier is race.later or _excuses.is_meant_for_one_wave(race.overlap, race.trace)
    return None if is_right else replace(race, absent_from=other)


def _racing(trace: Trace) -> Iterator[Access]:
    return (access for race in _races(trace) for access in (race.earlier, race.later))


def where_used(simulation: Simulation, race: Race) -> Race | None:
    """The race at a work-item that uses what it reads; None if there is none."""
    overlap = race.overlap
    if overlap.other.kind != "read":
        return race
    # The data that lets the write happen may be what makes the reader drop its value.
    doubts = overlap.write.control & ~overlap.other.control & DATA
    users = simulation.uses_in(race.trace).users(overlap.other, overlap.others, doubts)
    return replace(race, place=int(users.argmax())) if users.any() else None


def _confirmed(simulation: Simulation) -> Iterator[Race]:
    """The races that need no sample, and those with an access that races under each of the first two samples."""
    traces = [*simulation.varied_traces, *simulation.rare_traces]
    found: list[dict[frozenset[Site], list[Race]]] = [defaultdict(list) for _ in traces]
    for trace, races in zip(traces, found, strict=True):
        for race in sorted(_races(trace), key=_NEEDS_NARROW_WAVES):
            races[frozenset((race.earlier.site, race.later.site))].append(race)
    # Single accesses are compared, not pairs: which write a read of a halo meets may change with an argument.
    racing = [{site for sites in races for site in sites} for races in found[: len(simulation.varied_traces)][:2]]
    for trace, races in zip(traces, found, strict=True):
        for sites, instances in races.items():
            is_in_both = trace in simulation.varied_traces and any(all(site in one for one in racing) for site in sites)
            for race in instances[:_MOST_INSTANCES]:
                if not race.is_sampled or is_in_both or (trace is traces[1] and _is_a_halo(race, traces[0])):
                    yield race


def _on_data(simulation: Simulation) -> Iterator[Race]:
    """The first instance for each pair of instructions."""
    seen = set[tuple[Site, Site]]()
    for trace in simulation.varied_traces:
        for overlap, order in meetings(trace):
            sites = overlap.write.site, overlap.other.site
            if sites not in seen and _harmful_place(overlap, order, trace.group.wave) is not None:
                seen.add(sites)
                earlier, later = sorted((overlap.write, overlap.other), key=order.__getitem__)
                yield Race(trace, earlier, later, overlap, int(overlap.offsets.argmin()), rests_on_data=True)


def _is_a_halo(race: Race, large: Trace) -> bool:
    """Is it a read that an argument shifts, and that has no bytes to go to but those of the write that it races with?

    Then the argument is small in any real launch, and the race need not show under the large sample.
    """
    write, read, epochs = race.overlap.write, race.overlap.other, race.trace.ordering.epochs
    if read.kind != "read" or race.trace.rests_on_samples(write.depends) or read.pattern.is_one_address:
        return False
    shifted = next((access for access in large.accesses if access.site == read.site), None)
    if shifted is None or not np.array_equal(shifted.pattern.steps, read.pattern.steps):
        return False
    if any(access.kind != "read" and meeting(access, shifted) for access in large.accesses):
        return False
    return all(
        write.first <= other.first and other.last <= write.last
        for other in race.trace.accesses
        if other.kind != "read" and other.region is read.region and epochs[other] is not epochs[write]
    )


def _races(trace: Trace) -> Iterator[Race]:
    seen = set()
    for accesses in trace.ordering.unordered(filter(is_trusted, trace.accesses)):
        # The trips of a loop mostly repeat each other, so each distinct set of accesses is judged once.
        distinct = {(access.site, access.pattern, access.start, access.control): access for access in accesses}
        writes = [access for access in distinct.values() if access.kind != "read"]
        if not writes or (signature := tuple(distinct)) in seen:
            continue
        seen.add(signature)
        if (len(distinct) == 1 and _stores_one_value(writes[0])) or _change_nothing(writes, distinct.values()):
            continue
        order = {access: index for index, access in enumerate(distinct.values())}
        for overlap in overlaps(writes, list(distinct.values()), trace.group.wave):
            place = _harmful_place(overlap, order, trace.group.wave)
            if place is not None:
                earlier, later = sorted((overlap.write, overlap.other), key=order.__getitem__)
                yield Race(trace, earlier, later, overlap, place)


def _stores_one_value(write: Access) -> bool:
    """Do all its work-items store the same at one address? Then it cannot race with itself."""
    return write.pattern.is_one_address and all(isinstance(value.bits, int) for _, _, value in write.stored)


def _change_nothing(writes: list[Access], accesses: Iterable[Access]) -> bool:
    """Does each write only put back what its work-items have just read there, as `a[0] = a[0]` does?"""
    reads = {id(access.loaded): access for access in accesses if access.loaded}
    return all(
        len(write.stored) == 1 and (read := reads.get(id(write.stored[0][2]))) and write.updates(read)
        for write in writes
    )


def is_trusted(access: Access) -> bool:
    """Would a real run make this access too? One outside its variable is left to `out-of-bounds`."""
    return not (access.depends & (UNRELIABLE | LATE) or access.control & STEERED or access.is_outside)


def _harmful_place(overlap: Overlap, order: dict[Access, int], wave: int) -> int | None:
    """An index into the overlap at which the order of the two matters. `order` numbers the accesses around them."""
    write, other = overlap.write, overlap.other
    if write.control & other.control & DATA and not _is_counting(write, other):
        # The data may let only one of them happen, as when the one work-item that finds a key writes its place.
        return None
    if other.kind == "read":
        # A loop of compare-and-swap starts from a plain read, and tries again if that was stale.
        is_first_guess = write.site[0].opcode == "cmpxchg" and order[other] < order[write]
        return None if is_first_guess or rereads_its_own_write(overlap, order, wave) else 0
    ours, theirs = _bytes(write, overlap.writers, overlap.offsets), _bytes(other, overlap.others, overlap.offsets)
    if ours is None or theirs is None:
        # One instruction may well compute the same in two work-items, as where tiles overlap.
        return None if write.site == other.site else 0
    return next(iter(np.flatnonzero(ours != theirs).tolist()), None)


def _is_counting(write: Access, other: Access) -> bool:
    """Are they the two halves of something like `count += 1`?

    Several work-items probably increment a counter, so that is reported even under a branch on data. A branch on data
    in LDS is the exception: in sorted keys or prefix sums it often singles out one work-item.
    """
    return write.pattern.is_one_address and not write.control & REREAD and write.updates(other)


def rereads_its_own_write(overlap: Overlap, order: dict[Access, int], wave: int) -> bool:
    """If every wave stores the same value before it reads, it does not matter whose store it sees."""
    offset, waves, values = overlap.offsets[:1], set[int](), set[object]()
    for write in (one for one in order if one.kind != "read" and one.first <= overlap.offsets[0] <= one.last):
        items = write.items[(write.offsets <= offset) & (offset < write.offsets + write.size)]
        stored = _bytes(write, items, np.repeat(offset, len(items))) if len(items) else items
        values.update([write.site] if stored is None else stored.tolist())
        if write.kind == "write" and order[write] < order[overlap.other]:
            waves.update((items // wave).tolist())
    return len(values) == 1 and int(overlap.others[0]) // wave in waves


def _bytes(write: Access, items: Numbers, offsets: Numbers) -> Numbers | None:
    """What some work-items store, each from an offset up to the end of that scalar; None if it is not known."""
    inside = offsets - write.offsets[np.searchsorted(write.items, items)]
    found = np.zeros(len(items), np.uint64)
    for start, size, value in write.stored:
        chosen = (start <= inside) & (inside < start + size)
        if chosen.any():
            if value.depends & UNKNOWN:
                return None
            bits = value.bits if isinstance(value.bits, int) else value.bits[items[chosen]]
            found[chosen] = bits >> (8 * (inside[chosen] - start)).astype(np.uint64)
    return found.view(np.int64) if write.stored else None
