"""An alloca as the planner sees it, and the place that it is given."""

import math
from dataclasses import dataclass

from ldslower.amdgpu.target import MOST_WORK_ITEMS, Shape
from ldslower.decisions import Reason, ReasonKind, because

EVERY_ALLOCA = ""
"""The name of a summary that stands for all the allocas of a function."""
TURNED_OFF = because("promotion is turned off")


@dataclass(frozen=True)
class GroupClaim:
    """What a function says of the work-groups that run it. LLVM folds work-item ids and group sizes in it by this."""

    most_items: int = MOST_WORK_ITEMS
    sizes: tuple[int, int, int] | None = None

    def holds_in(self, kernel: Shape) -> bool:
        items = math.prod(kernel.sizes) if kernel.sizes else kernel.most_items
        return items <= self.most_items and self.sizes in (None, kernel.sizes)


ANY_GROUP = GroupClaim()


@dataclass(frozen=True)
class AllocaSummary:
    """All that the planner knows of an alloca.

    Without an obstacle it is safe in any slot that suits the other fields.
    """

    name: str
    size: int = 0
    align: int = 1
    weight: int = 0
    """Its accesses, weighted by loop depth."""
    obstacle: Reason | None = None
    """Why it cannot be promoted, whatever the budget."""
    llc_would: bool = False
    """Would llc alone promote it, given the room?"""
    needs_own_bytes: bool = False
    """Must no other alloca overlap it?"""
    is_compared_with_null: bool = False
    """Is it compared with null, or passed as `nonnull`? Either way it must not lie at address 0."""
    never_live_with: tuple[str, ...] = ()
    """The allocas of its function whose lifetimes never meet its own."""
    enters_inlined: bool = False
    """Is it given to a function that llc inlines? llc may then promote it although we cannot."""
    group: GroupClaim = ANY_GROUP
    """What its function claims about the work-group. That must hold in every kernel that gives the alloca a slice."""

    def stays_because(self, kind: ReasonKind) -> bool:
        return self.obstacle is not None and self.obstacle.kind == kind


@dataclass(frozen=True)
class Slot:
    """Where an alloca lies in the part of a work-item's slice that its function sees."""

    alloca: str
    offset: int
    size: int
    align: int
