"""A plain test of every pair of variables that a plan puts in the same bytes.

It knows nothing of liveness sets. For each pair it searches the kernel's trace for a path on which the sharing goes
wrong, and it is slower than the planner's analysis for that.
"""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

from ldslower.flow.steps import Step, Trace

State = TypeVar("State", bound=Hashable)

# What must happen, in this order, before one work-item's access is known to be over for all the others.
_ORDERING = (("release", "fence"), ("signal", "barrier"), ("wait", "barrier"), ("acquire", "fence"))
_IN_FLIGHT = -1


def sharing_fault(trace: Trace | None, first: str, second: str, barriers: Collection[int]) -> str:
    """Why two variables must not share bytes; empty if they may. `barriers` are those that the plan inserts."""
    if trace is None or first not in trace.variables or second not in trace.variables:
        return "the accesses to one of them are not all known"
    pair = trace.variables.index(first), trace.variables.index(second)
    for index, step in enumerate(trace.steps):
        if step.kind == "skew" and all(_is_accessed_from(trace, index, variable) for variable in pair):
            return "both are accessed after the waves may have fallen out of step"
    for mine, other in (pair, pair[::-1]):
        for index, step in enumerate(trace.steps):
            if _accesses(trace, index, mine) and _meets_unordered(trace, index, mine, other, barriers):
                return f"no barrier orders an access to @{trace.variables[mine]} before one to the other"
            if step.kind != "marker" and mine in step.writes and _is_clobbered(trace, index, mine, other):
                return f"a value in @{trace.variables[mine]} is read after the other was accessed"
    return ""


def _finds(starts: Iterable[State], following: Callable[[State], Iterable[State] | None]) -> bool:
    """Searches until `following` gives None."""
    seen = set(starts)
    pending = list(seen)
    while pending:
        states = following(pending.pop())
        if states is None:
            return True
        fresh = set(states) - seen
        seen |= fresh
        pending += fresh
    return False


def _names(step: Step, variable: int) -> bool:
    return step.kind != "marker" and (variable in step.reads or variable in step.writes)


def _is_accessed_from(trace: Trace, start: int, variable: int) -> bool:
    return _finds([start], lambda at: None if _names(trace.steps[at], variable) else trace.steps[at].successors)


def _accesses(trace: Trace, index: int, variable: int) -> bool:
    step = trace.steps[index]
    return _is_accessed_from(trace, index, variable) if step.kind == "skew" else _names(step, variable)


def _meets_unordered(trace: Trace, start: int, mine: int, other: int, barriers: Collection[int]) -> bool:
    def following(state: tuple[int, int]) -> list[tuple[int, int]] | None:
        index, progress = state
        step = trace.steps[index]
        if step.position in barriers and progress != _IN_FLIGHT:
            return []
        if _accesses(trace, index, other):
            return None
        if progress == _IN_FLIGHT:
            progress += step.kind == "drain"
        else:
            while progress < len(_ORDERING) and step.kind in _ORDERING[progress]:
                progress += 1
        return [(successor, progress) for successor in step.successors] if progress < len(_ORDERING) else []

    first = trace.steps[start]
    progress = _IN_FLIGHT if mine in first.copies else 0
    return _accesses(trace, start, other) or _finds([(index, progress) for index in first.successors], following)


def _is_clobbered(trace: Trace, start: int, mine: int, other: int) -> bool:
    """Is there a path from the write at `start`, past an access to the other variable, to a read of what it wrote?"""

    def following(state: tuple[int, bool]) -> list[tuple[int, bool]] | None:
        index, is_spoilt = state
        step = trace.steps[index]
        is_spoilt = is_spoilt or _accesses(trace, index, other)
        if is_spoilt and (mine in step.reads or (step.kind == "skew" and _accesses(trace, index, mine))):
            return None
        if (step.kind == "marker" and mine in step.writes) or (index == start and mine in step.rewrites):
            return []
        return [(successor, is_spoilt) for successor in step.successors]

    return _finds([(index, False) for index in trace.steps[start].successors], following)
