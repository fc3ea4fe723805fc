"""Finds the accesses that make two variables conflict. Only reports and errors ask, and no decision rests on it."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from ldslower.caching import cached_property
from ldslower.decisions import Mention, Reason, because
from ldslower.formats.traces import Site, Step, Trace
from ldslower.graphs import breadth_first
from ldslower.overlay.conflicts import Conflict, Conflicts, Pending, conflict_in


class _Unordered(NamedTuple):
    """An access that is still pending at some later step."""

    source: int
    """The step of the access."""
    state: Pending
    barrier: int | None
    """The step of a barrier on the way that did not order it."""


class Witnesses:
    """Searches one kernel's trace for the instructions that cause a conflict."""

    def __init__(self, trace: Trace, kernel: str, names: Sequence[str], barriers: Collection[int]) -> None:
        """`names` says what to call each of the trace's variables. `barriers` are those that the plan adds."""
        self.conflicts = Conflicts(trace)
        self._steps = trace.steps
        self._functions = (kernel, *trace.followed)
        self._names = names
        self._barriers = barriers
        self._unordered_at = cache(self._find_unordered)
        self._next_read = cache(self._find_next_read)
        self._copied = {variable for step in trace.steps for variable in step.copies}

    def explain(self, first: str, second: str, conflict: Conflict) -> Reason:
        """Names the instructions at which two variables conflict. A summary of version 1 does not record them."""
        if not any(step.site for step in self._steps):
            return conflict.reason
        one, other = sorted(map(self._names.index, (first, second)))
        if conflict.cause in ("live", "pending"):
            search = self._live if conflict.cause == "live" else self._pending
            return next(map(conflict.completed, chain(search(one, other), search(other, one))), conflict.reason)
        return next(self._together(one, other, conflict), conflict.reason)

    def _together(self, one: int, other: int, conflict: Conflict) -> Iterator[Reason]:
        for index, step in enumerate(self._steps):
            if conflict_in(step) != conflict or not (self._touches(index, one) and self._touches(index, other)):
                continue
            place = self._site(step.site)
            if step.extent == "late call":
                yield because("{}; the call is at {}", conflict.reason, place)
            elif step.kind != "skew" and step.extent == "instruction":
                yield because("the one access at {} can reach both", place)
            elif step.kind != "skew" and step.extent == "call":
                yield because("the one call at {} accesses both", place)
            else:
                accesses = because(
                    "{} and {}", *(self._access(self._next_access(index, each), each) for each in (one, other))
                )
                if step.kind != "skew":
                    yield because("{} lie under the divergent branch at {}", accesses, place)
                elif step.extent == "branch":
                    yield because("{} may follow the barrier at {}, which some waves may not reach", accesses, place)
                else:
                    yield because(
                        "{} may follow the call at {}, in which some waves may pass an unseen barrier", accesses, place
                    )

    def _live(self, held: int, accessed: int) -> Iterator[Reason]:
        for index, live in enumerate(self.conflicts.live):
            if not live >> held & 1:
                continue
            if self._touches(index, accessed):
                access = self._access(self._next_access(index, accessed), accessed)
            elif (
                accessed in self._copied
                and (found := self._unordered_at(accessed).get(index))
                and found.state.in_flight
            ):
                access = because("the asynchronous copy at {}", self._place(found.source, accessed))
            else:
                continue
            read = self._place(self._next_read(index, held), held)
            yield because("@{} holds a value across {} that is still needed at {}", self._names[held], access, read)

    def _pending(self, earlier: int, later: int) -> Iterator[Reason]:
        for index, (source, state, barrier) in self._unordered_at(earlier).items():
            if not self._touches(index, later):
                continue
            first = self._access(self._next_access(source, earlier), earlier)
            second = self._access(self._next_access(index, later), later)
            if state.in_flight:
                yield because("{} is an asynchronous copy, and is not waited for before {}", first, second)
            elif barrier is None or state.signalled:
                yield because("no barrier lies between {} and {}", first, second)
            else:
                fence = "acquire fence for LDS after" if state.waited else "release fence for LDS before"
                place = self._site(self._steps[barrier].site)
                yield because(
                    "the barrier at {} has no {} it, so it does not order {} and {}", place, fence, first, second
                )

    def _find_unordered(self, variable: int) -> dict[int, _Unordered]:
        """For each step at which an access to the variable can be pending, one of the nearest such accesses."""
        nearest: dict[int, _Unordered] = {}
        for index, found in self._follow(variable):
            if index not in nearest or (found.state.in_flight and not nearest[index].state.in_flight):
                nearest[index] = found
        return nearest

    def _follow(self, variable: int) -> Iterator[tuple[int, _Unordered]]:
        """Takes each access forwards, breadth first, until it is ordered."""
        bit, seen = 1 << variable, set()
        queue = deque(
            (index, _Unordered(index, Pending(bit if variable in step.copies else 0, bit), None))
            for index, step in enumerate(self._steps)
            if self._touches(index, variable)
        )
        while queue:
            index, (source, leaving, barrier) = queue.popleft()
            for successor in self._steps[index].successors:
                step = self._steps[successor]
                arriving = Pending(leaving.in_flight) if step.position in self._barriers else leaving
                if arriving.variables and (successor, arriving) not in seen:
                    seen.add((successor, arriving))
                    yield successor, _Unordered(source, arriving, barrier)
                    passed = successor if step.kind in ("barrier", "wait") else barrier
                    queue.append((successor, _Unordered(source, arriving.after(Step(step.kind), 0), passed)))

    def _touches(self, index: int, variable: int) -> bool:
        return bool(self.conflicts.touched[index] >> variable & 1)

    def _onwards(self, start: int, is_allowed: Callable[[int], bool] = lambda at: True) -> Iterator[int]:
        """The steps from `start` on, nearest first, as far as they are allowed."""
        return breadth_first([start], lambda at: filter(is_allowed, self._steps[at].successors))

    def _next_access(self, start: int, variable: int) -> int:
        """The first step from `start` on that really accesses the variable.

        A skew only stands in for those after it.
        """
        found = (at for at in self._onwards(start) if variable in self._accesses[at])
        return next(found, start)

    def _find_next_read(self, start: int, variable: int) -> int:
        """A step that reads the value which the variable holds at `start`."""
        steps, live = self._steps, self.conflicts.live

        def reads(at: int) -> bool:
            return variable in steps[at].reads or (steps[at].kind == "skew" and self._touches(at, variable))

        found = filter(reads, self._onwards(start, lambda at: bool(live[at] >> variable & 1) or reads(at)))
        return self._next_access(next(found, start), variable)

    @cached_property
    def _accesses(self) -> list[dict[int, Site]]:
        return [dict(step.accesses) for step in self._steps]

    def _access(self, index: int, variable: int) -> Reason:
        return because("the access to @{} at {}", self._names[variable], self._place(index, variable))

    def _place(self, index: int, variable: int) -> Mention | str:
        return self._site(self._accesses[index].get(variable))

    def _site(self, found: Site | None) -> Mention | str:
        return Mention(self._functions[found[0]], found[1]) if found else "an unknown place"
