"""The events of a run: all that the ordering, the rules and the count of bank cycles get to see of it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ldslower.amdgpu.counters import Counter
from ldslower.caching import cached_property
from ldslower.ir.body import Body
from ldslower.ir.entities import Variable
from ldslower.ir.instructions import Instruction
from ldslower.simulate.lanes import REREAD, UNKNOWN, Lanes, Mask, Numbers

AccessKind = Literal["read", "write", "update"]
Site = tuple[Instruction, ...]
"""An instruction, followed by the calls through which it was reached, the innermost first."""


@dataclass(frozen=True, eq=False)
class Region:
    """Bytes of LDS that overlap no other region's.

    It is a variable without an address, a kernel's pointer parameter, all dynamic LDS, or all that has an address.
    """

    name: str
    """Empty for the region of everything that has an address, where an offset is that address."""
    size: int | None
    variable: Variable | None = None
    is_dynamic: bool = False


@dataclass(eq=False)
class Pattern:
    """Which work-items take part in an access, and how far each one's address lies from the first one's.

    A kernel has few, however many accesses it makes. In one trace, equal patterns are one object.
    """

    items: Numbers
    steps: Numbers
    lowest: int
    highest: int

    @property
    def is_one_address(self) -> bool:
        return self.lowest == self.highest

    @cached_property
    def bits(self) -> int:
        """A number whose lowest set bit divides every step."""
        return int(np.bitwise_or.reduce(self.steps))

    @cached_property
    def has_repeats(self) -> bool:
        return len(set(self.steps.tolist())) < len(self.steps)


@dataclass(slots=True, eq=False)
class Visit:
    """One pass through a basic block. The visits of a call are linked, so that `uses` can follow a value along them."""

    body: Body
    block: str
    mask: Mask
    arrivals: list[tuple[str, Mask]]
    """The blocks that the work-items came from."""
    control: int
    joined: int
    """What the branches that join here depend on."""
    start: int
    stop: int
    """Its events, and those of its callees, are `Trace.events[start:stop]`."""
    conditions: dict[Instruction, Lanes] = field(default_factory=dict)
    """For a `select`, its condition, and for the `and` or `or` of two tests, the one that was computed."""
    following: "Visit | None" = field(default=None, repr=False)


@dataclass(slots=True, eq=False)
class Event:
    """One execution of one instruction, by the work-items that reach it together."""

    site: Site
    items: Numbers
    """Those work-items, in ascending order."""
    control: int
    """What the branches that lead to it depend on, in the bits of `lanes`."""


@dataclass(slots=True, eq=False)
class Access(Event):
    """A read, a write or an atomic update. An instruction that touches several regions makes one for each."""

    kind: AccessKind
    region: Region
    pattern: Pattern
    start: int
    """The first work-item's offset."""
    size: int
    align: int
    is_flat: bool
    """Is it made through a flat pointer?"""
    depends: int
    """What the address depends on, in the bits of `lanes`."""
    window: int
    """llc can merge only accesses of one window, which is one pass through a block up to a fence or a call."""
    stored: list[tuple[int, int, Lanes]]
    """The offset, the size and the value of each scalar that is written."""
    visit: Visit
    is_copied: bool = False
    """Is it one side of a copy whose bytes pass through no register of the program?"""
    loaded: Lanes | None = None
    """What a read gave, if the run needed that."""

    @property
    def offsets(self) -> Numbers:
        """For each of `items`, the first byte, from the start of the region. It may lie outside."""
        return self.pattern.steps + self.start

    @property
    def first(self) -> int:
        return self.start + self.pattern.lowest

    @property
    def last(self) -> int:
        return self.start + self.pattern.highest + self.size - 1

    @property
    def is_outside(self) -> bool:
        return self.first < 0 or (self.region.size is not None and self.last >= self.region.size)

    @property
    def is_atomic(self) -> bool:
        return self.kind == "update" or bool(self.site[0].parts.ordering)

    @property
    def noun(self) -> str:
        return "copy" if self.is_copied else "atomic update" if self.kind == "update" else self.kind

    @property
    def is_assembly(self) -> bool:
        callee = self.site[0].parts.callee
        return callee is not None and callee.kind == "assembly"

    @property
    def may_merge(self) -> bool:
        parts = self.site[0].parts
        return not parts.ordering and "volatile" not in parts.flags and not self.is_assembly

    def leaving(self, start: int, size: int | None) -> Mask:
        """For each of `items`, does it touch a byte outside the `size` bytes from `start`? None means no end."""
        offsets = self.offsets - start
        return offsets < 0 if size is None else (offsets < 0) | (offsets + self.size > size)

    def updates(self, read: "Access") -> bool:
        """Does it store a value that came from LDS to the very bytes of that read, as `count += 1` does?"""
        if read.kind != "read" or (read.region, read.pattern, read.start) != (self.region, self.pattern, self.start):
            return False
        return any(value.depends & REREAD for _, _, value in self.stored)

    def differs_at_one_address(self) -> bool:
        """Do two of its work-items write to one address what may be different values?"""
        order = np.argsort(self.pattern.steps, kind="stable")
        is_same = np.diff(self.pattern.steps[order]) == 0
        for _, _, value in self.stored:
            if value.depends & UNKNOWN:
                return bool(is_same.any())
            if not isinstance(value.bits, int) and np.diff(value.bits[self.items[order]])[is_same].any():
                return True
        return False


@dataclass(slots=True, eq=False)
class Barrier(Event):
    """The work-group's barrier, without its fences. Of a split barrier it is the wait, where the waves meet."""


@dataclass(slots=True, eq=False)
class Fence(Event):
    """A fence that covers LDS for the whole group. One that both releases and acquires makes two events."""

    order: Literal["release", "acquire"]


@dataclass(slots=True, eq=False)
class LaneFence(Event):
    """The compiler moves no access across it, though it orders no waves: a wave barrier, or a narrower fence."""


@dataclass(slots=True, eq=False)
class Copy(Event):
    """An operation starts that ends later: a copy into or out of LDS, or on `lgkmcnt` a read in assembly.

    Its accesses come just before it in the stream. `Ordering.flights` says until when they may last.
    """

    accesses: list[Access]
    counter: Counter
    is_tracked: bool
    """Does llc add waits for it?"""


@dataclass(slots=True, eq=False)
class Traffic(Event):
    """Other operations start that count on a counter."""

    counter: Counter
    count: int


@dataclass(slots=True, eq=False)
class Mark(Event):
    """An `asyncmark`, which closes a group of copies."""


@dataclass(slots=True, eq=False)
class Wait(Event):
    """Each wave waits until at most `left` of its operations on a counter, or of its marks, are unfinished."""

    counter: Counter | Literal["marks"]
    left: int
    is_stated: bool = True
    """False for one that llc may add."""


@dataclass(slots=True, eq=False)
class Abort(Event):
    """The work-items trap or reach `unreachable`, as at a failed assertion. No real launch goes on from there."""


@dataclass(slots=True, eq=False)
class Poll(Event):
    """A branch on an atomic or volatile read, at which a wave may be waiting for another."""


@dataclass(slots=True, eq=False)
class DataBranch(Event):
    """A branch on loaded data. The data is made up, so a real run may go the other way."""


@dataclass(slots=True, eq=False)
class CutLoop(Event):
    """The work-items were made to leave a loop that may act on LDS, and in which they would have stayed."""

    breaks_order: bool
    """Might what follows rely on the barriers of the trips that were skipped?"""
    unfinished: frozenset[Region] = frozenset()
    """The regions in which those trips may write other bytes than the trips that were run."""


Blindness = Literal["synchronisation", "call", "length", "address", "work"]
"""
synchronisation  A call or assembly may hold barriers, or wait for other waves.
call             A call, an intrinsic or assembly may access LDS.
length           A copy or a fill is too long to follow, or its length comes from data.
address          An access points into no variable, as one whose address is noise may.
work             The bound on work ended the run here.
"""


@dataclass(slots=True, eq=False)
class Unseen(Event):
    """An effect on LDS that the other events do not show."""

    cause: Blindness
