"""A plain test of every variable that a plan puts in another's bytes.

It knows nothing of liveness sets. For each variable it searches the kernel's trace for a path on which the sharing goes
wrong, and it is slower than the planner's analysis for that.
"""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

from ldslower.formats.traces import Trace

State = TypeVar("State", bound=Hashable)

# What must happen, in this order, before one work-item's access is known to be over for all the others.
_ORDERING = (("release", "fence"), ("signal", "barrier"), ("wait", "barrier"), ("acquire", "fence"))
_IN_FLIGHT = -1


def sharing_fault(trace: Trace | None, name: str, others: Collection[str], barriers: Collection[int]) -> str:
    """Why an access to one of `others` can spoil `name`; empty if none can. `barriers` are those the plan inserts."""
    if trace is None or not {name, *others} <= set(trace.variables):
        return "the accesses to one of them are not all known"
    mine = _steps_that_access(trace, {trace.variables.index(name)})
    theirs = _steps_that_access(trace, {trace.variables.index(other) for other in others})
    if mine & theirs:
        return "they are accessed at once, or after the waves may have fallen out of step"
    variable = trace.variables.index(name)
    if _meets_unordered(trace, mine, variable, theirs, barriers):
        return f"no barrier orders an access to @{name} before the next"
    # One search from all the writes at once is enough for most variables. If it finds a path, each write is searched
    # from by itself, because only then may the search stop where that same write runs again.
    writes = [index for index in mine if variable in trace.steps[index].writes]
    if _is_clobbered(trace, writes, variable, mine, theirs) and any(
        _is_clobbered(trace, [index], variable, mine, theirs) for index in writes
    ):
        return f"a value in @{name} is read after another was accessed"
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


def _steps_that_access(trace: Trace, variables: set[int]) -> set[int]:
    """A step at which the waves fall out of step counts as doing all that can follow it."""
    steps = trace.steps
    touching = (at for at, step in enumerate(steps) if not variables.isdisjoint(step.reads + step.writes))
    plain = {at for at in touching if steps[at].kind != "marker"}
    skews = [at for at, step in enumerate(steps) if step.kind == "skew"]
    return plain | {skew for skew in skews if _finds([skew], lambda at: None if at in plain else steps[at].successors)}


def _meets_unordered(trace: Trace, mine: set[int], variable: int, theirs: set[int], barriers: Collection[int]) -> bool:
    def following(state: tuple[int, int]) -> list[tuple[int, int]] | None:
        index, progress = state
        step = trace.steps[index]
        if step.position in barriers and progress != _IN_FLIGHT:
            return []
        if index in theirs:
            return None
        if progress == _IN_FLIGHT:
            progress += step.kind == "drain"
        else:
            while progress < len(_ORDERING) and step.kind in _ORDERING[progress]:
                progress += 1
        return [(successor, progress) for successor in step.successors] if progress < len(_ORDERING) else []

    firsts = (trace.steps[start] for start in mine)
    starts = [(index, _IN_FLIGHT if variable in one.copies else 0) for one in firsts for index in one.successors]
    return _finds(starts, following)


def _is_clobbered(trace: Trace, starts: list[int], variable: int, mine: set[int], theirs: set[int]) -> bool:
    """Is there a path from a write in `starts`, past an access to another variable, to a read of what it wrote?"""

    def following(state: tuple[int, bool]) -> list[tuple[int, bool]] | None:
        index, is_spoilt = state
        step = trace.steps[index]
        if is_spoilt and index in mine and (variable in step.reads or step.kind == "skew"):
            return None
        if (step.kind == "marker" and variable in step.writes) or ([index] == starts and variable in step.rewrites):
            return []
        return [(successor, is_spoilt or index in theirs) for successor in step.successors]

    return _finds([(index, False) for start in starts for index in trace.steps[start].successors], following)
