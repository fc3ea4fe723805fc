"""What one evaluation of a kernel saw."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ldslower.ir.entities import Variable
from ldslower.ir.instructions import Instruction
from ldslower.simulate.lanes import FIRST_SAMPLE, REREAD, SAMPLED, UNKNOWN, Lanes, Numbers

Kind = Literal["read", "write", "update"]
Site = tuple[Instruction, ...]
"""An instruction, followed by the calls through which it was reached, the innermost first."""
DYNAMIC_NAME = "dynamic LDS"
"""For when no variable stands for it."""


class Argument(NamedTuple):
    """A scalar in a kernel's argument. A position past the parameters stands for the whole segment."""

    position: int
    offset: int


SampleName = Argument | str
GROUP_IDS = "group id x", "group id y", "group id z"


@dataclass(frozen=True)
class Group:
    """The work-group that is evaluated. Its work-items are numbered with x running fastest, as waves are formed."""

    sizes: tuple[int, int, int]
    wave: int
    processor: str
    is_guess: bool

    @property
    def waves(self) -> int:
        return -(-self.count // self.wave)

    @property
    def count(self) -> int:
        return self.sizes[0] * self.sizes[1] * self.sizes[2]

    def ids(self, item: int) -> tuple[int, int, int]:
        return item % self.sizes[0], item // self.sizes[0] % self.sizes[1], item // (self.sizes[0] * self.sizes[1])

    def __str__(self) -> str:
        return "x".join(map(str, self.sizes)).removesuffix("x1").removesuffix("x1")


@dataclass(frozen=True, eq=False)
class Region:
    """Bytes of LDS that overlap no other region's.

    It is a variable without an address, a kernel's pointer parameter, all dynamic LDS, or all that has an address.
    """

    name: str
    """Empty for the region of everything that has an address, where an offset is that address."""
    size: int | None
    variable: Variable | None = None


@dataclass(eq=False)
class Pattern:
    """Which work-items take part in an access, and how far each one's address lies from the first one's.

    A kernel has few, however many accesses it makes. In one trace, equal patterns are one object.
    """

    items: Numbers
    steps: Numbers
    lowest: int
    highest: int

    @cached_property
    def bits(self) -> int:
        """A number whose lowest set bit divides every step."""
        return int(np.bitwise_or.reduce(self.steps))

    @cached_property
    def has_repeats(self) -> bool:
        return len(set(self.steps.tolist())) < len(self.steps)


@dataclass(slots=True, eq=False)
class Access:
    """One execution of one instruction, by the work-items that reach it together, in one region."""

    site: Site
    kind: Kind
    region: Region
    pattern: Pattern
    start: int
    """The first work-item's offset."""
    size: int
    align: int
    is_flat: bool
    depends: int
    """What the address depends on, in the bits of `lanes`."""
    control: int
    """What the branches that lead to it depend on."""
    barriers: Numbers
    """How many barriers each wave has passed. Accesses share one array until that changes."""
    opened_by: Site
    """The barrier that came last; empty before the first."""
    stretch: int
    """Accesses of different stretches may be ordered by something that the evaluator skipped or could not see."""
    run: int
    """The same for the accesses of one pass through a block with no fence or call between them."""
    stored: list[tuple[int, int, Lanes]]
    """The offset, the size and the value of each scalar that is written."""

    @property
    def items(self) -> Numbers:
        return self.pattern.items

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
    def may_merge(self) -> bool:
        parts = self.site[0].parts
        return not parts.ordering and "volatile" not in parts.flags

    def updates(self, read: "Access") -> bool:
        """Does it write back, to the very bytes of that read, something that came from LDS?"""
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


class Fence(NamedTuple):
    """A fence or a barrier, and how many accesses came before it."""

    site: Site
    order: Literal["release", "acquire", "barrier"]
    position: int
    control: int


@dataclass(eq=False)
class AccessTrace:
    """The LDS accesses of one work-group, in the order of a run in lockstep."""

    group: Group
    accesses: list[Access] = field(default_factory=list)
    fences: list[Fence] = field(default_factory=list)
    samples: dict[SampleName, int] = field(default_factory=dict)
    """The made-up values by their names, in the order of their bits."""
    depends: int = 0
    """What any branch or address depends on."""
    work: int = 0
    is_complete: bool = True
    """False if the bound on work ended the run."""

    def samples_in(self, depends: int) -> dict[SampleName, int]:
        listed = enumerate(self.samples.items())
        return {name: value for index, (name, value) in listed if depends & FIRST_SAMPLE << index}

    def rests_on_samples(self, depends: int) -> bool:
        """Every grid has a first group, so what follows from that group's id is not made up."""
        named = self.samples_in(depends)
        is_of_first_group = bool(named) and all(name in GROUP_IDS and not value for name, value in named.items())
        return bool(depends & SAMPLED) and not is_of_first_group
