"""When each copy lands. This is the part of `Ordering` that follows a wave's counters.

A wave's operations on one counter end in the order of their start. So a wait that leaves N of them unfinished ends a
copy if at least N were started after it. Where it is not known whether llc waits, the copy is taken to have landed.
"""

from collections import Counter as Tally
from dataclasses import dataclass, field
from typing import NamedTuple

from ldslower.amdgpu.counters import Counter
from ldslower.analysis.claims import are_apart_by_scopes
from ldslower.simulate.events import Access, Copy, CutLoop, Event, Fence, Mark, Traffic, Unseen, Wait
from ldslower.simulate.lanes import Numbers

_MOST_IN_FLIGHT = 64
"""No counter holds more, so a wave cannot start a further operation before the oldest has ended."""


class Moment(NamedTuple):
    """A point in the run."""

    event: Event
    events: int
    """How many events came before."""
    accesses: int
    """How many accesses came before."""
    barriers: Numbers
    """How many barriers each wave has passed."""


@dataclass(eq=False)
class Flight:
    """One copy, from its start until it has landed in every wave."""

    copy: Copy
    start: Moment
    numbers: dict[int, int]
    """For each wave in which it has not landed, its place among that wave's operations on the counter."""
    landings: dict[int, Moment] = field(default_factory=dict)
    """By wave. It has no entry for a wave that ends with the copy in flight."""
    weak_waits: list[tuple[Moment, int]] = field(default_factory=list)
    """The waits that left it in flight, each with the count that would have ended it; -1 if it lacks a mark."""


class Flights:
    """Is given the events of one run from its first copy on."""

    def __init__(self, wave: int) -> None:
        self.all: list[Flight] = []
        self._wave = wave
        self._open: list[Flight] = []
        self._started = Tally[tuple[Counter, int]]()
        """How many operations each wave has started on each counter."""
        self._marks: dict[int, list[Tally[tuple[Counter, int]]]] = {}
        """For each wave, `_started` as it was at each of its marks."""

    @property
    def is_any_open(self) -> bool:
        return bool(self._open)

    def add(self, now: Moment) -> None:
        event = now.event
        waves = sorted(set((event.items // self._wave).tolist()))
        match event:
            case Copy():
                self._count(event.counter, waves, 1)
                self.all.append(Flight(event, now, {wave: self._started[event.counter, wave] for wave in waves}))
                self._open.append(self.all[-1])
                self._wait(event.counter, _MOST_IN_FLIGHT, waves, now)
            case Traffic():
                self._count(event.counter, waves, event.count)
            case Mark():
                started = self._started.copy()
                for wave in waves:
                    self._marks.setdefault(wave, []).append(started)
            case Wait(counter="marks"):
                self._wait_for_marks(event.left, waves, now)
            case Wait(counter="vmcnt" | "lgkmcnt" | "asynccnt" as counter):
                self._wait(counter, event.left, waves, now)
            case Access(is_copied=False, is_assembly=False):
                self._before_access(event, waves, now)
            case Fence(order="release"):
                self._land_through([one for one in self._open if one.copy.is_tracked], waves, now)
                self._wait("lgkmcnt", 0, waves, now)
            case CutLoop() | Unseen(cause="synchronisation" | "work"):
                # The waits may be in what the run did not see.
                self._land_through(self._open, waves, now)
        self._open = [flight for flight in self._open if flight.numbers]

    def _count(self, counter: Counter, waves: list[int], count: int) -> None:
        for wave in waves:
            self._started[counter, wave] += count

    def _before_access(self, access: Access, waves: list[int], now: Moment) -> None:
        """llc waits for the direct loads that an access may alias, and for a read's own result."""
        tracked = (flight for flight in self._open if flight.copy.is_tracked)
        aliased = [flight for flight in tracked if not are_apart_by_scopes(access.site[0], flight.copy.site[0])]
        self._land_through(aliased, waves, now)
        if access.kind == "write":
            self._count("lgkmcnt", waves, -(-access.size // min(access.align, 16)))
        else:
            self._wait("lgkmcnt", 0, waves, now)

    def _land_through(self, flights: list[Flight], waves: list[int], now: Moment) -> None:
        """Ends these copies, and with them all older ones."""
        for flight in reversed(flights):
            for wave in filter(flight.numbers.__contains__, waves):
                counter = flight.copy.counter
                self._wait(counter, self._started[counter, wave] - flight.numbers[wave], [wave], now)

    def _wait(self, counter: Counter, left: int, waves: list[int], now: Moment) -> None:
        for flight in self._open:
            if flight.copy.counter == counter:
                numbers = flight.numbers
                enough = {wave: self._started[counter, wave] - numbers[wave] for wave in waves if wave in numbers}
                self._end(flight, enough, left, now)

    def _wait_for_marks(self, left: int, waves: list[int], now: Moment) -> None:
        for flight in self._open:
            if (counter := flight.copy.counter) != "lgkmcnt":
                enough = {
                    wave: sum(mark[counter, wave] >= number for mark in self._marks.get(wave, ())[-_MOST_IN_FLIGHT:])
                    - 1
                    for wave, number in flight.numbers.items()
                    if wave in waves
                }
                self._end(flight, enough, left, now)

    def _end(self, flight: Flight, enough: dict[int, int], left: int, now: Moment) -> None:
        """`enough` has, for each wave that waits, the largest count that ends the copy."""
        for wave, count in enough.items():
            if left <= count:
                flight.landings[wave] = now
                del flight.numbers[wave]
        if enough and min(enough.values()) < left and isinstance(now.event, Wait):
            flight.weak_waits.append((now, min(enough.values())))
