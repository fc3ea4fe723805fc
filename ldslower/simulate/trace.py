"""The record of one run."""

from collections.abc import Container, Iterator
from itertools import takewhile
from typing import NamedTuple

from ldslower.ir.instructions import Instruction
from ldslower.simulate.events import Abort, Access, Event
from ldslower.simulate.lanes import FIRST_SAMPLE, SAMPLED, UNNAMED
from ldslower.simulate.launch import Argument, Group
from ldslower.simulate.ordering import Ordering


class GroupId(NamedTuple):
    """The work-group's place in the grid, along one axis."""

    axis: int


SampleName = Argument | GroupId


class Trace:
    """The events of one work-group in the order of a run in lockstep, and the values that were made up for it."""

    def __init__(self, group: Group, knows_grid: bool = False) -> None:
        self.group = group
        self._knows_grid = knows_grid
        self.events: list[Event] = []
        self.ordering = Ordering(group)
        self.samples: dict[SampleName, int] = {}
        """The made-up values by their names. The first has the bit `FIRST_SAMPLE`, and each further one the next."""
        self.depends = 0
        """What any branch or address depends on."""
        self.work = 0
        """About how many instructions were run."""
        self.is_complete = True
        """False if the bound on work ended the run."""
        self.is_steered = False
        """Was a branch made to go against values that other branches follow? Then no real run need be like this one."""
        self.untaken: list[tuple[Instruction, str]] = []
        """The branches on data that the whole group passed one way, each with the other block, if that leads to LDS."""

    def add(self, event: Event) -> None:
        self.events.append(event)
        self.ordering.add(event)

    @property
    def accesses(self) -> list[Access]:
        return self.ordering.accesses

    def samples_in(self, depends: int) -> dict[SampleName, int]:
        listed = enumerate(self.samples.items())
        return {name: value for index, (name, value) in listed if depends & FIRST_SAMPLE << index}

    def bits_of(self, names: Container[SampleName]) -> int:
        return sum(FIRST_SAMPLE << index for index, name in enumerate(self.samples) if name in names)

    @property
    def events_before_abort(self) -> Iterator[Event]:
        """Once made-up values have failed an assertion, the work-items that are left mean nothing."""
        return takewhile(lambda event: not isinstance(event, Abort), self.events)

    def rests_on_samples(self, depends: int) -> bool:
        """Every grid has a group 0, and a known grid has the sampled group. Their ids do not count as made up."""
        if not depends & SAMPLED or depends & UNNAMED:
            return bool(depends & SAMPLED)
        named = self.samples_in(depends)
        is_real = all(isinstance(name, GroupId) and (self._knows_grid or not named[name]) for name in named)
        return not (named and is_real)
