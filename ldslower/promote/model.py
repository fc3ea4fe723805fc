"""An alloca as the planner sees it, and the place that it is given."""

from dataclasses import dataclass

EVERY_ALLOCA = ""
"""The name of a summary that stands for all the allocas of a function."""
TURNED_OFF = "promotion is turned off"
IN_REGISTERS = "llc keeps it in registers"


@dataclass(frozen=True)
class AllocaSummary:
    name: str
    size: int = 0
    align: int = 1
    weight: int = 0
    """Its accesses, weighted by loop depth."""
    obstacle: str = ""
    """Why it cannot be promoted, whatever the budget."""
    llc_would: bool = False
    """Would llc alone promote it, given the room?"""
    needs_own_bytes: bool = False
    is_compared_with_null: bool = False
    never_live_with: tuple[str, ...] = ()
    enters_inlined: bool = False
    """Is it given to a function that llc inlines? Its obstacle may then be none to llc."""


@dataclass(frozen=True)
class Slot:
    """Where an alloca lies in the part of a work-item's slice that its function sees."""

    alloca: str
    offset: int
    size: int
    align: int
