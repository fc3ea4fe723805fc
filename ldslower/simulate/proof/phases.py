"""The accesses that no barrier has yet ordered, and whether two waves can meet in them."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from ldslower.simulate.events import Site
from ldslower.simulate.lanes import Numbers
from ldslower.simulate.proof.doubts import Budget, Cause, UndecidedError
from ldslower.simulate.proof.facts import OFFSET_BITS, Region

MADE, RELEASED, CROSSED = range(3)
"""How far an access has come towards being ordered before all that follows."""

_ADDRESSES = 1 << OFFSET_BITS
_MOST_TABLE_BYTES = 1 << 18
_FIRST_COPIER = 2048
_MOST_COUNTED = 64
"""No wait leaves more unfinished."""


class Footprint(msgspec.Struct, frozen=True, eq=False, dict=True):
    """The bytes that one execution of an instruction may touch. Each array has an element for each work-item.

    A work-item touches `size` bytes from one of the offsets `low`, `low + step` and so on up to `high`.
    """

    site: Site
    region: Region
    is_write: bool
    is_atomic: bool
    size: int
    waves: Numbers
    low: Numbers
    high: Numbers
    step: int
    """0 if each work-item's offset is known."""
    is_outside: bool
    """Is some work-item's offset known, and not within the variable?"""
    constant: str | None
    """What a write stores, if any two such writes that overlap store the same bytes."""
    home: str | None
    """The name of its variable, unless `is_outside`. Two with different homes are taken not to meet."""

    @cached_property
    def hull(self) -> tuple[int, int]:
        return int(self.low.min()), int(self.high.max()) + self.size

    @property
    def only_wave(self) -> int | None:
        first: int = self.waves.item(0)
        return first if first == self.waves.item(-1) else None

    @cached_property
    def in_flight(self) -> "Footprint":
        """A copy that has not landed races with its own wave too, so it counts as made by a further one."""
        return replace(self, waves=self.waves + _FIRST_COPIER)

    @property
    def is_in_flight(self) -> bool:
        return bool(self.waves[0] >= _FIRST_COPIER)


class Progress(NamedTuple):
    """What a wave has certainly started after a copy."""

    copies: int = 0
    marks: int = 0


class Phase:
    """Writes and reads are kept apart, since most phases have many reads and nothing to compare them with."""

    def __init__(self) -> None:
        self.writes: dict[Footprint, int] = {}
        self.reads: dict[Footprint, int] = {}
        self.flights: dict[Footprint, Progress] = {}
        """The copies that may not have landed. No barrier orders them."""

    def copy(self) -> "Phase":
        other = Phase()
        other.writes, other.reads, other.flights = dict(self.writes), dict(self.reads), dict(self.flights)
        return other

    def absorb(self, other: "Phase") -> None:
        for own, others in ((self.writes, other.writes), (self.reads, other.reads)):
            own.update({access: min(stage, own.get(access, stage)) for access, stage in others.items()})
        for copy, progress in other.flights.items():
            self.flights[copy] = Progress(*map(min, progress, self.flights.get(copy, progress)))

    def covers(self, other: "Phase") -> bool:
        for copy, progress in other.flights.items():
            if copy not in self.flights or any(map(int.__gt__, self.flights[copy], progress)):
                return False
        pairs = (self.writes, other.writes), (self.reads, other.reads)
        return all(own.get(access, CROSSED + 1) <= stage for own, others in pairs for access, stage in others.items())

    def advance(self, order: Literal["release", "barrier", "acquire"]) -> None:
        stage = {"release": MADE, "barrier": RELEASED, "acquire": CROSSED}[order]
        self.writes, self.reads = (
            {access: at + (at == stage) for access, at in accesses.items() if not at == stage == CROSSED}
            for accesses in (self.writes, self.reads)
        )

    def count(self, copies: int = 0, marks: int = 0) -> None:
        """Every wave has started so many more."""
        for copy, progress in self.flights.items():
            self.flights[copy] = Progress(
                *(min(one, _MOST_COUNTED) for one in (progress.copies + copies, progress.marks + marks))
            )

    def land(self, has_landed: Callable[[Footprint, Progress], bool]) -> None:
        """The wait does for a copy what a release does for a store."""
        for copy in [copy for copy, progress in self.flights.items() if has_landed(copy, progress)]:
            del self.flights[copy]
            self.writes[copy] = RELEASED


class Comparer:
    """Adds accesses to phases, and remembers the pairs that it has told apart."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._apart: dict[Footprint, set[Footprint]] = {}

    def add(self, access: Footprint, phase: Phase, is_one_value: bool) -> None:
        """`is_one_value` says that all work-items write the same to one address."""
        self._compare(access, phase, is_one_value)
        (phase.writes if access.is_write else phase.reads)[access] = MADE

    def start(self, copy: Footprint, phase: Phase) -> None:
        self._compare(copy.in_flight, phase, is_one_value=False)
        phase.flights[copy] = Progress()

    def _compare(self, access: Footprint, phase: Phase, is_one_value: bool) -> None:
        rivals = [*phase.writes, *(copy.in_flight for copy in phase.flights)]
        if access.is_write:
            rivals += [*phase.reads, *[access] * (not is_one_value)]
        if rivals:
            self._budget.spend(len(rivals) // 64, access.site)
            apart = self._apart.setdefault(access, set())
            if access.home is not None:
                near = None, access.home
                rivals = [other for other in rivals if other.home in near]
            for other in (other for other in rivals if other not in apart):
                if self._may_race(access, other):
                    stage = (phase.writes if other.is_write else phase.reads).get(other, MADE)
                    raise UndecidedError(_cause(access, other, stage), access.site, other.site)
                apart.add(other)

    def _may_race(self, first: Footprint, second: Footprint) -> bool:
        if (first.is_atomic and second.is_atomic) or (
            first.only_wave is not None and first.only_wave == second.only_wave
        ):
            return False
        if first.region != second.region:
            return first.region.may_overlap(second.region) or first.is_outside or second.is_outside
        if first.constant is not None and first.constant == second.constant:
            return False
        start, stop = min(first.hull[0], second.hull[0]), max(first.hull[1], second.hull[1])
        wraps = stop - start > _ADDRESSES
        if not wraps and (first.hull[1] <= second.hull[0] or second.hull[1] <= first.hull[0]):
            return False
        step = int(np.gcd.reduce([first.step, second.step, _ADDRESSES * wraps]))
        # Known offsets that differ also differ modulo the length of the hull.
        modulus, longest = step or stop - start, max(first.size, second.size)
        if modulus <= _MOST_TABLE_BYTES and longest * max(len(first.low), len(second.low)) <= _MOST_TABLE_BYTES:
            self._budget.spend(2, first.site)
            if not _meet_modulo(first, second, modulus):
                return False
            if not step:
                return True
        self._budget.spend(2 + len(first.low) * len(second.low) // 2048, first.site)
        meet = first.waves[:, None] != second.waves
        if not wraps:
            meet &= (first.low[:, None] < second.high + second.size) & (second.low < first.high[:, None] + first.size)
        if step:
            distance = (first.low[:, None] - second.low) % step
            meet &= (distance < second.size) | (step - distance < first.size)
        return bool(meet.any())


def _meet_modulo(first: Footprint, second: Footprint, modulus: int) -> bool:
    """Do two waves touch bytes whose offsets have the same remainder?"""
    unit = int(np.gcd.reduce(np.concatenate([first.low, second.low, [first.size, second.size, modulus]])))
    own, others = (
        (one.low[:, None] // unit + np.arange(one.size // unit)) % (modulus // unit) for one in (first, second)
    )
    least, most = np.full(modulus // unit, np.iinfo(np.int16).max, np.int16), np.full(modulus // unit, -1, np.int16)
    waves = np.repeat(first.waves, own.shape[1]).astype(np.int16)
    np.minimum.at(least, own.ravel(), waves)
    np.maximum.at(most, own.ravel(), waves)
    return bool(((least[others] < second.waves[:, None]) | (most[others] > second.waves[:, None])).any())


def _cause(access: Footprint, other: Footprint, stage: int) -> Cause:
    if other.is_in_flight and other is not access:
        return "copy"
    if stage == CROSSED:
        return "fence"
    if access.region != other.region:
        return "alias" if access.region.may_overlap(other.region) else "bounds"
    return "address" if access.step or other.step else "overlap"
