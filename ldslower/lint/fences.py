"""`unfenced-barrier`: LDS accesses rely on a barrier that lacks a fence.

To LLVM a bare `s.barrier` does not touch memory. The release fence before it keeps earlier accesses from moving down
and makes llc wait for them, and the acquire fence after it keeps later ones from moving up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ldslower.lint.findings import Finding
from ldslower.lint.overlaps import overlaps
from ldslower.lint.subject import Subject
from ldslower.simulate.lanes import MADE_UP
from ldslower.simulate.trace import Access, AccessTrace, Site

_MOST_FINDINGS = 3
_MOST_LOOKS = 4
_MOST_ACCESSES = 256


@dataclass
class _Barrier:
    """One execution. Each number is a position among the trace's accesses."""

    site: Site
    position: int
    released: int
    """The accesses before it have been through a release fence."""
    acquired: int
    """Those from there on come after an acquire fence."""

    @property
    def is_fenced(self) -> bool:
        return self.released == self.position == self.acquired


def findings(subject: Subject) -> Iterator[Finding]:
    """A front end that leaves fences out does so at every barrier, so the first few say it all."""
    return islice(_all_findings(subject), _MOST_FINDINGS if subject.evaluation.group.waves > 1 else 0)


def _all_findings(subject: Subject) -> Iterator[Finding]:
    looks: dict[Site, int] = {}
    for trace in subject.evaluation.traces:
        for barrier, start, end in _unfenced(trace):
            looks[barrier.site] = looks.get(barrier.site, 0) + 1
            if looks[barrier.site] <= _MOST_LOOKS and (finding := _judge(subject, trace, barrier, start, end)):
                looks[barrier.site] = _MOST_LOOKS
                yield finding


def _unfenced(trace: AccessTrace) -> Iterator[tuple[_Barrier, int, int]]:
    """Each with the positions of the fenced barriers around it, beyond which nothing relies on it."""
    barriers: list[_Barrier] = []
    waiting: list[_Barrier] = []
    released, count = 0, len(trace.accesses)
    for fence in trace.fences:
        if fence.order == "release":
            released = fence.position
        elif fence.order == "barrier":
            barriers.append(_Barrier(fence.site, fence.position, released, count))
            waiting.append(barriers[-1])
        while fence.order == "acquire" and waiting:
            waiting.pop().acquired = fence.position
    start, bare = 0, list[_Barrier]()
    for barrier in (*barriers, _Barrier((), count, count, count)):
        if barrier.is_fenced:
            yield from ((each, start, barrier.position) for each in bare)
            start, bare = barrier.position, []
        else:
            bare.append(barrier)


def _judge(subject: Subject, trace: AccessTrace, barrier: _Barrier, start: int, end: int) -> Finding | None:
    at, accesses, wave = barrier.position, trace.accesses, trace.group.wave
    start, end = max(start, at - _MOST_ACCESSES), min(end, at + _MOST_ACCESSES)
    unreleased = _dependence(accesses[max(barrier.released, start) : at], accesses[at:end], wave)
    unacquired = _dependence(accesses[start:at], accesses[at : min(barrier.acquired, end)], wave)
    if (pair := unreleased or unacquired) is None:
        return None
    before, after = pair
    lacks = [order for order, is_lacking in (("release", unreleased), ("acquire", unacquired)) if is_lacking]
    holder = subject.evaluation.holder_of(after)
    sides = {"release": "before", "acquire": "after"}
    remedy = " and ".join(f'`fence syncscope("workgroup") {order}` {sides[order]} it' for order in lacks)
    message = (
        f"this barrier has no {' or '.join(lacks)} fence for LDS, but the {after.kind} of {subject.quoted(holder)} at "
        f"{subject.position(after.site)} relies on it to follow the {before.kind} at {subject.position(before.site)}, "
        f"and the compiler may move accesses across it; put {remedy}, or use __syncthreads() or "
        "barrier(CLK_LOCAL_MEM_FENCE)"
    )
    return subject.finding("unfenced-barrier", barrier.site, holder, message, rests_on_guess=False)


def _dependence(before: list[Access], after: list[Access], wave: int) -> tuple[Access, Access] | None:
    """An access of each list, by different waves at one byte, of which one writes. A made-up address may be any."""
    for region in dict.fromkeys(access.region for access in after):
        earlier, later = ([access for access in side if access.region is region] for side in (before[::-1], after))
        for writing, others, step in ((earlier, later, 1), (later, earlier, -1)):
            writes = [access for access in writing if access.kind != "read"]
            pairs = ((found.write, found.other) for found in overlaps(writes, others, wave))
            vague = (
                (write, other)
                for write in writes
                for other in others
                if (write.depends | other.depends) & MADE_UP and not (write.is_atomic and other.is_atomic)
            )
            if pair := next(vague, None) or next(pairs, None):
                return pair if step == 1 else (pair[1], pair[0])
    return None
