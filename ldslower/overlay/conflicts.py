"""Which of a kernel's variables may not share bytes.

Why sharing is sound
--------------------
A trace (`formats/traces.py`) shows every access to its variables: one whose address escapes, or that unseen code
can name, is left out of it and shares with nothing. All work-items of a group take the same path through the trace,
because all that lies under a branch not proved uniform is folded into one step. So the n-th barrier of one
work-item is the n-th barrier of every other, and an execution of the kernel is one path.

Let A and B lie in the same bytes. A read of A goes wrong only if a write to B lands between it and the write to A
that it should see. On the path, that write to B is either

1. between the two accesses to A, and then A is *live* at it; or
2. before the first or after the second, but not ordered with it. Two accesses by different work-items are ordered
   when a release fence, a barrier (a signal, then a wait) and an acquire fence lie between them, in that order.
   Until then the earlier access is *pending*. An asynchronous copy counts as an access at every step until it is
   waited for.

A and B conflict if one is accessed where the other is live or pending. Without a conflict neither case can arise.

A is live where some path leads from a write of A to here, and on to a read of A. Two things cut such a path. One is
a marker, which is the user's word. The other is the writing step itself, when each work-item writes the same bytes
on every run of it: the read then sees the newer value, or else races with a plain store and has no defined value.
That holds only where work-items cannot wait for each other through memory.

After a barrier that some waves may skip, the barriers no longer pair up. Everything accessed from there on is taken
to be accessed there, all at once.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import or_
from typing import Literal, NamedTuple

from ldslower.caching import cached_property
from ldslower.decisions import Reason, because
from ldslower.formats.traces import MOST_STEPS, Extent, Step, Trace
from ldslower.graphs import reverse_postorder

Pair = tuple[int, int]
"""Two of a trace's variables, the lower index first."""

Compatible = tuple[int, ...]
"""For each of a trace's variables, a bit for each other one with which it may share bytes."""

_Meeting = tuple[int, int]
"""Two sets of variables, with a bit for each. Every variable of the one conflicts with every variable of the other."""

_LATE_CALL = f"a call that was not followed, as reuse follows at most {MOST_STEPS:,} steps of a kernel"
_SKEWED: dict[Extent, str] = {
    "branch": "they are accessed after a barrier that some waves may not reach",
    "call": "they are accessed after a call in which some waves may pass an unseen barrier",
    "late call": f"they are accessed in or after {_LATE_CALL}",
    "": "they are accessed after a place at which some waves may fall out of step",
}
_TOGETHER: dict[Extent, str] = {
    "instruction": "they are accessed together, by one instruction",
    "call": "they are accessed together, in one call",
    "branch": "they are accessed together, under a divergent branch",
    "late call": f"they are accessed in {_LATE_CALL}",
    "": "they are accessed together",
}
_OTHERS = {
    "live": "one holds a value that is still needed while the other is accessed",
    "pending": "no barrier with its fences lies between their accesses",
    "no gain": "sharing would not save a granule, so the kernel keeps LLVM's layout",
}


class Conflict(NamedTuple):
    """Why two variables of a trace do not share bytes."""

    cause: Literal["skewed", "together", "live", "pending", "no gain"]
    """"no gain" is for two that could share bytes, where the planner has found that it does not pay."""
    extent: Extent = ""
    """For "skewed" and "together": what kind of code the step that accesses both stands for."""
    most_variables: int = 0
    """If not 0, no new barrier was tried, because the kernel has more variables than this."""

    @property
    def reason(self) -> Reason:
        if self.cause in ("skewed", "together"):
            return because((_SKEWED if self.cause == "skewed" else _TOGETHER)[self.extent])
        return self.completed(because(_OTHERS[self.cause]))

    def completed(self, reason: Reason) -> Reason:
        untried = "{}, and the kernel has more variables than the {} for which a new barrier is tried"
        return because(untried, reason, self.most_variables) if self.most_variables else reason


_LIVE, _PENDING = Conflict("live"), Conflict("pending")
_HARDEST_FIRST = (
    *(Conflict("skewed", extent) for extent in _SKEWED),
    *(Conflict("together", extent) for extent in _TOGETHER),
    _LIVE,
    _PENDING,
)


class Pending(NamedTuple):
    """The variables whose last access is not yet ordered with what other work-items do next.

    Each field has a bit for each variable. An access moves from one field to the next as it passes a release fence, a
    signal and a wait, and an acquire fence clears it. An asynchronous copy is `in_flight` until it is waited for.
    """

    in_flight: int = 0
    accessed: int = 0
    released: int = 0
    signalled: int = 0
    waited: int = 0

    @property
    def variables(self) -> int:
        return self.in_flight | self.accessed | self.released | self.signalled | self.waited

    def after(self, step: Step, touched: int) -> "Pending":
        in_flight, accessed, released, signalled, waited = self
        kind = step.kind
        if kind in ("release", "fence"):
            accessed, released = 0, released | accessed
        if kind in ("signal", "barrier"):
            released, signalled = 0, signalled | released
        if kind in ("wait", "barrier"):
            signalled, waited = 0, waited | signalled
        if kind in ("acquire", "fence"):
            waited = 0
        accessed |= touched | in_flight
        in_flight = 0 if kind == "drain" else in_flight | _mask(step.copies)
        return Pending(in_flight, accessed, released, signalled, waited)


def conflict_in(step: Step) -> Conflict:
    """Why two variables conflict that are both accessed in this step."""
    if step.kind == "skew":
        return Conflict("skewed", "call" if step.extent == "instruction" else step.extent)
    return Conflict("together", step.extent)


def _mask(indices: Iterable[int]) -> int:
    mask = 0
    for index in indices:
        mask |= 1 << index
    return mask


@lru_cache(maxsize=1 << 10)
def _members(mask: int) -> tuple[int, ...]:
    members = []
    while mask:
        members.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return tuple(members)


def _opponents(meetings: Iterable[_Meeting], count: int) -> list[int]:
    """For each of `count` variables, a bit for each one that it meets."""
    opponents = [0] * count
    for accessed, met in set(meetings):
        for index in _members(accessed if met else 0):
            opponents[index] |= met
        for index in _members(met if accessed else 0):
            opponents[index] |= accessed
    return opponents


def _spread(edges: Sequence[Sequence[int]], gains: Sequence[int], losses: Sequence[int], order: range) -> list[int]:
    """Solves a flow problem: the bits that can reach each step, if a step drops its `losses` and adds its `gains`.

    Any `order` of the steps gives the same answer. It comes soonest if most edges follow that order.
    """
    arriving, pending = [0] * len(edges), dict.fromkeys(reversed(order))
    while pending:
        index, _ = pending.popitem()
        leaving = arriving[index] & ~losses[index] | gains[index]
        for other in edges[index]:
            if leaving & ~arriving[other]:
                arriving[other] |= leaving
                pending[other] = None
    return arriving


@dataclass(frozen=True)
class Conflicts:
    """Says which variables of one trace conflict, with any choice of new barriers."""

    trace: Trace

    @cached_property
    def _successors(self) -> list[tuple[int, ...]]:
        return [step.successors for step in self.trace.steps]

    @cached_property
    def _predecessors(self) -> list[list[int]]:
        predecessors: list[list[int]] = [[] for _ in self.trace.steps]
        for index, successors in enumerate(self._successors):
            for successor in successors:
                predecessors[successor].append(index)
        return predecessors

    @cached_property
    def touched(self) -> list[int]:
        steps = self.trace.steps
        own = [0 if step.kind == "marker" else _mask(step.reads + step.writes) for step in steps]
        if all(step.kind != "skew" for step in steps):
            return own
        later = _spread(self._predecessors, own, [0] * len(steps), range(len(steps))[::-1])
        return [own[index] | (later[index] if step.kind == "skew" else 0) for index, step in enumerate(steps)]

    @cached_property
    def live(self) -> list[int]:
        """The variables that hold a needed value on the way into or out of each step."""
        steps, count = self.trace.steps, len(self.trace.variables)
        # Liveness is tracked per value. Each step that rewrites a variable gives it a value with a bit of its own, and
        # all its other writes share one bit.
        owners, values_of = list(range(count)), [1 << variable for variable in range(count)]
        written, lost = [0] * len(steps), [0] * len(steps)
        for at, (step, touched) in enumerate(zip(steps, self.touched, strict=True)):
            if step.writes or step.kind == "skew":
                written[at] = touched if step.kind == "skew" else _mask(step.writes) & touched
            for variable in step.rewrites:
                value = 1 << len(owners)
                owners.append(variable)
                values_of[variable] |= value
                written[at] = written[at] & ~(1 << variable) | value
                lost[at] |= value
        read = [0] * len(steps)
        for at, step in enumerate(steps):
            for variable in _members(self.touched[at]) if step.kind == "skew" else step.reads:
                read[at] |= values_of[variable]
            if step.kind == "marker":
                lost[at] = sum(map(values_of.__getitem__, set(step.writes)))
        held = _spread(self._successors, written, lost, range(len(steps)))
        wanted = _spread(self._predecessors, read, lost, range(len(steps))[::-1])
        through = [has & wants & ~loses for has, wants, loses in zip(held, wanted, lost, strict=True)]
        variables = {bits: _mask(map(owners.__getitem__, _members(bits))) for bits in set(through)}
        return list(map(variables.__getitem__, through))

    @cached_property
    def _pending_as_written(self) -> list[Pending]:
        return self._solve_pending(())

    def _pending(self, barriers: Collection[int]) -> list[Pending]:
        """The state on the way into each step, with a new barrier before each of the positions `barriers`."""
        return self._solve_pending(set(barriers)) if barriers else self._pending_as_written

    def _solve_pending(self, barriers: Collection[int]) -> list[Pending]:
        steps = self.trace.steps
        arriving, queue = [Pending()] * len(steps), dict.fromkeys(reversed(range(len(steps))))
        while queue:
            index, _ = queue.popitem()
            leaving = arriving[index].after(steps[index], self.touched[index])
            for other in steps[index].successors:
                kept = Pending(leaving.in_flight) if steps[other].position in barriers else leaving
                merged = Pending._make(map(or_, arriving[other], kept)) if any(arriving[other]) else kept
                if merged != arriving[other]:
                    arriving[other] = merged
                    queue[other] = None
        return arriving

    def _meetings(self, barriers: Collection[int]) -> dict[Conflict, list[_Meeting]]:
        """All that conflicts, by its cause. The cause that is hardest for the user to remove comes first."""
        found: dict[Conflict, list[_Meeting]] = {conflict: [] for conflict in _HARDEST_FIRST}
        for step, touched, live, pending in zip(
            self.trace.steps, self.touched, self.live, self._pending(barriers), strict=True
        ):
            if touched:
                found[conflict_in(step)].append((touched, touched))
                found[_PENDING].append((touched, pending.variables))
            found[_LIVE].append((touched | pending.in_flight, live))
        return found

    def _unopposed(self, eligible: Collection[int], meetings: Iterable[_Meeting]) -> Compatible:
        opponents, among = _opponents(meetings, len(self.trace.variables)), _mask(eligible)
        return tuple([among & ~(met | 1 << at) if among >> at & 1 else 0 for at, met in enumerate(opponents)])

    def compatible(self, eligible: Collection[int], barriers: Collection[int] = ()) -> Compatible:
        """Which of the eligible variables do not conflict."""
        return self._unopposed(eligible, chain.from_iterable(self._meetings(barriers).values()))

    def is_hopeless(self, eligible: Collection[int]) -> bool:
        """Do all pairs conflict wherever new barriers go? It costs less than `compatible`, and False may be wrong."""
        meetings = ((touched, touched | live) for touched, live in zip(self.touched, self.live, strict=True))
        return not any(self._unopposed(eligible, meetings))

    def reasons(self, barriers: Collection[int] = ()) -> dict[Pair, Conflict]:
        """Each pair that conflicts. Of several causes it gets the one that is hardest for the user to remove."""
        reasons: dict[Pair, Conflict] = {}
        for reason, meetings in self._meetings(barriers).items():
            for first, mask in enumerate(_opponents(meetings, len(self.trace.variables))):
                for second in _members(mask & -(2 << first)):
                    reasons.setdefault((first, second), reason)
        return reasons

    def barrier_positions(self) -> list[int]:
        """The places where a new barrier is safe, and might let two variables share bytes."""
        steps, positions = self.trace.steps, []
        pending = self._pending(())
        for index, step in enumerate(steps):
            before, touched = pending[index], self.touched[index]
            if step.position is None or step.kind not in ("point", "access"):
                continue
            if before.variables and (before.variables != touched or touched.bit_count() > 1):
                positions.append(step.position)
        return sorted(set(positions))

    def phases(self, barriers: Collection[int] = ()) -> dict[int, tuple[int, ...]]:
        """For each variable, the stretches between barriers in which it is accessed or live, in program order."""
        steps = self.trace.steps
        phase, phases = 0, {index: set[int]() for index in range(len(self.trace.variables))}
        for index in reverse_postorder(0, lambda at: steps[at].successors):
            phase += steps[index].kind in ("barrier", "wait") or steps[index].position in barriers
            for variable in _members(self.touched[index] | self.live[index]):
                phases[variable].add(phase)
        return {variable: tuple(sorted(found)) for variable, found in phases.items()}
