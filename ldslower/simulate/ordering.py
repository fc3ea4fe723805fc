"""What happens before what. It reads nothing but events, so it serves whoever makes them.

Two accesses of one wave are in program order. Two of different waves are ordered by the hardware if the waves have
passed different numbers of barriers when they make them. The compiler keeps that order only if a release fence lies
between the first access and the barrier, and an acquire fence between the barrier and the second. Code that waits for
LDS itself just before a barrier needs neither fence.

A copy lasts from its start until its wave has waited for it (`flights`). It comes before another wave's access only if
a barrier lies between that wait and the access.

To the compiler the lanes of a wave are separate threads. It keeps their accesses in order only across a fence or a
barrier of any kind.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ldslower.simulate.events import (
    Access,
    Barrier,
    Copy,
    CutLoop,
    DataBranch,
    Event,
    Fence,
    LaneFence,
    Pattern,
    Poll,
    Region,
    Site,
    Unseen,
    Wait,
)
from ldslower.simulate.flights import Flight, Flights, Moment
from ldslower.simulate.lanes import UNRELIABLE, Numbers
from ldslower.simulate.launch import Group

_KEEPING_LANES_IN_ORDER = Barrier, Fence, LaneFence, Wait, Unseen, CutLoop


@dataclass(frozen=True, eq=False)
class Epoch:
    """The time between two events that may order waves. All accesses of that time share one object."""

    barriers: Numbers
    """How many barriers each wave has passed."""
    opened_by: Site = ()
    """The barrier that came last; empty before the first."""
    stretch: int = 0
    """Accesses of different stretches may be ordered by something that the run skipped or could not see."""


@dataclass(slots=True)
class Crossing:
    """One execution of a barrier, with its fences. Each number is an index into `Ordering.accesses`."""

    site: Site
    position: int
    """The first access after the barrier."""
    released: int
    """The accesses before this one have been through a release fence when the barrier is reached."""
    acquired: int | None = None
    """The first access after the next acquire fence; None if no such fence comes."""


class Ordering:
    """Is given the events of one run, in order."""

    def __init__(self, group: Group) -> None:
        self.accesses: list[Access] = []
        self.epochs: dict[Access, Epoch] = {}
        self.crossings: list[Crossing] = []
        self.flights = Flights(group.wave)
        self._group = group
        self._events = 0
        self._lane_fences = [0]
        self._has_waited = False
        """Has the program waited for LDS since its last access?"""
        self._now = Epoch(np.zeros(group.waves, np.int64))
        self._released = 0
        self._unacquired: list[Crossing] = []
        self._has_polled = self._are_apart = self._is_out_of_step = False

    @property
    def is_uncertain(self) -> bool:
        """May the waves now be ordered by more than barriers? A real run may then differ from one in lockstep."""
        return self._has_polled or self._is_out_of_step

    def add(self, event: Event) -> None:
        if self.flights.is_any_open or isinstance(event, Copy):
            self.flights.add(Moment(event, self._events, len(self.accesses), self._now.barriers))
        self._events += 1
        if isinstance(event, Access):
            self.accesses.append(event)
            self.epochs[event] = self._now
            self._has_waited &= event.is_copied
            return
        if isinstance(event, _KEEPING_LANES_IN_ORDER):
            self._lane_fences.append(len(self.accesses))
        match event:
            case Wait(counter="lgkmcnt", is_stated=True):
                self._has_waited = True
            case Barrier():
                self._cross(event)
            case Fence(order="release"):
                self._released = len(self.accesses)
            case Fence():
                while self._unacquired:
                    self._unacquired.pop().acquired = len(self.accesses)
            case Poll():
                self._has_polled = True
            case DataBranch():
                # Waves at different barriers run one after the other here, so data that they exchange comes too late.
                self._is_out_of_step |= self._are_apart
            case CutLoop(breaks_order=True):
                self._now = replace(self._now, stretch=self._now.stretch + 1)
            case Unseen(cause="synchronisation"):
                self._now = replace(self._now, stretch=self._now.stretch + 1)
                self._has_polled |= len(event.items) < self._group.count

    def _cross(self, barrier: Barrier) -> None:
        """A wave takes part if any of its lanes does. The hardware counts arrivals, whichever barrier they are at."""
        if len(barrier.items) == self._group.count:
            counts = self._now.barriers + 1
        else:
            counts = self._now.barriers.copy()
            counts[barrier.items // self._group.wave] += 1
            self._are_apart = bool((counts != counts[0]).any())
        self._now, self._has_polled = Epoch(counts, barrier.site, self._now.stretch), False
        self._is_out_of_step |= self._are_apart and bool(barrier.control & UNRELIABLE)
        position = len(self.accesses)
        if self._has_waited:
            self.crossings.append(Crossing(barrier.site, position, position, position))
        else:
            self.crossings.append(Crossing(barrier.site, position, self._released))
            self._unacquired.append(self.crossings[-1])

    def unordered(self, accesses: Iterable[Access]) -> Iterable[list[Access]]:
        """Groups accesses of one region that no barrier orders, each group in the order of the run.

        If the waves of an access have passed different numbers of barriers, it is split. `epochs` knows the parts.
        """
        groups: dict[tuple[Region, int, int], list[Access]] = defaultdict(list)
        epoch, counts = None, set[int]()
        for access in accesses:
            if self.epochs[access] is not epoch:
                epoch = self.epochs[access]
                counts = set(epoch.barriers.tolist())
            for count in counts:
                if part := access if len(counts) == 1 else self._part_after(access, count):
                    groups[access.region, self.epochs[access].stretch, count].append(part)
        return groups.values()

    def _part_after(self, access: Access, barriers: int) -> Access | None:
        """The part that is made by the waves which have passed so many barriers."""
        chosen = self.epochs[access].barriers[access.items // self._group.wave] == barriers
        if chosen.all() or not chosen.any():
            return access if chosen.all() else None
        items, steps = access.items[chosen], access.pattern.steps[chosen]
        part = replace(access, items=items, pattern=Pattern(items, steps, int(steps.min()), int(steps.max())))
        self.epochs[part] = self.epochs[access]
        return part

    def unordered_in_a_wave(self) -> Iterator[list[Access]]:
        """The runs of accesses within which the compiler may reorder those of different lanes."""
        for start, stop in pairwise([*self._lane_fences, len(self.accesses)]):
            if stop - start > 1:
                yield self.accesses[start:stop]

    def during(self, flight: Flight) -> Iterator[tuple[int, Access]]:
        """The accesses that may come too early for a copy, with their indices. `is_too_early` decides for each wave."""
        stretch, last = self.epochs[flight.copy.accesses[0]].stretch, None
        if not flight.numbers:
            last = max(int(landing.barriers[wave]) for wave, landing in flight.landings.items())
        for index in range(flight.start.accesses, len(self.accesses)):
            epoch = self.epochs[self.accesses[index]]
            if epoch.stretch != stretch or (last is not None and epoch.barriers.min() > last):
                return
            yield index, self.accesses[index]

    def is_too_early(self, index: int, wave: int, flight: Flight, copier: int) -> bool:
        """Does only a wait lack between a copy of the wave `copier` and an access by `wave`?

        If not even a barrier lies between two waves, `unordered` has the pair.
        """
        landing, barriers = flight.landings.get(copier), self.epochs[self.accesses[index]].barriers[wave]
        if wave == copier:
            return landing is None or index < landing.accesses
        return bool(
            flight.start.barriers[copier] < barriers and (landing is None or barriers <= landing.barriers[copier])
        )

    def unfenced(self) -> Iterator[tuple[Crossing, range]]:
        """Each barrier that lacks a fence, with the accesses between the fenced barriers around it."""
        end = len(self.accesses)
        start, bare = 0, list[Crossing]()
        for crossing in (*self.crossings, Crossing((), end, end)):
            if crossing.released == crossing.position == (end if crossing.acquired is None else crossing.acquired):
                yield from ((each, range(start, crossing.position)) for each in bare)
                start, bare = crossing.position, []
            else:
                bare.append(crossing)
