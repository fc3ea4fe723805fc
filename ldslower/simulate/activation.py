"""What the interpreter keeps for each call that is under way."""

from dataclasses import dataclass, field
from itertools import pairwise

from ldslower.simulate.address_map import AddressMap
from ldslower.simulate.events import Access, Visit
from ldslower.simulate.lanes import NOT_COMPUTED, Lanes, Mask
from ldslower.simulate.program import Key, PreparedFunction

Targets = list[tuple[str, Mask]]
"""The blocks to which a branch sends work-items, each with those work-items."""
Arrival = tuple[str, Mask, list[Lanes]]
"""The block that work-items come from, those work-items, and the values that they bring for the phis."""


class Values(dict[Key, Lanes]):
    """The locals of one call. Constants are added as they are asked for, and kept in `constants` for later calls."""

    def __init__(self, address_map: AddressMap, constants: dict[Key, Lanes]) -> None:
        self.update(constants)
        self._address_map, self._constants = address_map, constants

    def __missing__(self, key: Key) -> Lanes:
        if key is None or isinstance(key, str):
            return NOT_COMPUTED
        value = self[key] = self._constants[key] = self._address_map.constant(key)
        return value


@dataclass(slots=True)
class Loop:
    """One entry into a loop."""

    entrants: int
    """How many work-items entered it."""
    work_before: int
    barriers_before: int
    trip_starts: list[int]
    """For each trip so far, how many accesses the trace had when it began."""
    overdue_at: int = 0
    """The trip in which it was first found to have run long enough; 0 until then."""
    depends: int = 0
    """What the branches that may leave it depend on."""

    @property
    def trips(self) -> int:
        return len(self.trip_starts)

    def repeats_itself(self, accesses: list[Access]) -> bool:
        """Did the two trips before this one touch the same bytes in the same way?"""
        trips = [accesses[start:stop] for start, stop in pairwise(self.trip_starts[-3:])]
        touched = [[(access.site, access.region, access.pattern, access.start) for access in trip] for trip in trips]
        return len(touched) == 2 and touched[0] == touched[1]


@dataclass(slots=True)
class Call:
    """One call of a function by some of the work-items."""

    program: PreparedFunction
    values: Values
    outer_control: int
    """What the branches that lead to the call depend on."""
    waiting: dict[tuple[int, int], tuple[str, list[Arrival]]] = field(default_factory=dict)
    """By priority: a block, and the work-items that have come to it."""
    branches: dict[str, int] = field(default_factory=dict)
    """What the branches that are still open depend on, by the block at which they join."""
    loops: dict[str, Loop] = field(default_factory=dict)
    result: Lanes | None = None
    visit: Visit | None = None
    """The latest."""
