"""Finds barriers that order accesses in the hardware, but not for the compiler."""

from collections.abc import Iterator

from ldslower.lint.rules import Rule
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access, Site
from ldslower.simulate.lanes import MADE_UP
from ldslower.simulate.ordering import Crossing
from ldslower.simulate.overlaps import overlaps
from ldslower.simulate.trace import Trace
from ldslower.simulate.uses import Uses

_EXPLANATION = """
To LLVM, a bare `llvm.amdgcn.s.barrier` does not touch memory. A release fence before it keeps earlier accesses from
moving down and makes llc wait for them, and an acquire fence after it keeps later ones from moving up. Both must cover
LDS, as those of `__syncthreads()` do. The rule reports a barrier that lacks one, where accesses of different waves rely
on it. A barrier needs no fence if the kernel itself waits for LDS before it, with `s_waitcnt lgkmcnt` or
`s_wait_dscnt`, as pipelined kernels do. Copies are left to `missing-wait`. A kernel gets at most three findings.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  tile[item] = values[item];
  __builtin_amdgcn_s_barrier();  // Should be barrier(CLK_LOCAL_MEM_FENCE).
  values[item] = tile[255 - item];
}
"""

_MOST_FINDINGS = 3
_MOST_LOOKS = 4
"""How many executions of one barrier are judged."""
_MOST_ACCESSES = 256
"""How many accesses are looked at on each side of a barrier."""


def _check(subject: Subject) -> Iterator[Violation]:
    """A front end that leaves fences out does so at every barrier, so the first few say it all."""
    violations = _violations(subject) if subject.simulation.group.waves > 1 else ()
    return subject.first_few(RULE.name, violations, _MOST_FINDINGS)


def _violations(subject: Subject) -> Iterator[Violation]:
    looks: dict[Site, int] = {}
    for trace in subject.simulation.traces:
        for barrier, around in trace.ordering.unfenced():
            looks[barrier.site] = looks.get(barrier.site, 0) + 1
            if looks[barrier.site] <= _MOST_LOOKS and (violation := _judge(subject, trace, barrier, around)):
                looks[barrier.site] = _MOST_LOOKS
                yield violation


def _judge(subject: Subject, trace: Trace, barrier: Crossing, around: range) -> Violation | None:
    """Looks for two accesses that only this barrier orders, of which one has no fence between it and the barrier."""
    at, accesses, wave = barrier.position, trace.accesses, trace.group.wave
    start, end = max(around.start, at - _MOST_ACCESSES), min(around.stop, at + _MOST_ACCESSES)
    acquired = end if barrier.acquired is None else min(barrier.acquired, end)
    uses = subject.simulation.uses_in(trace)
    unreleased = _dependence(accesses[max(barrier.released, start) : at], accesses[at:end], wave, uses)
    unacquired = _dependence(accesses[start:at], accesses[at:acquired], wave, uses)
    if (pair := unreleased or unacquired) is None:
        return None
    before, after = pair
    lacks = [order for order, is_lacking in (("release", unreleased), ("acquire", unacquired)) if is_lacking]
    holder = subject.simulation.holder_of(after)
    sides = {"release": "before", "acquire": "after"}
    remedy = " and ".join(f'`fence syncscope("workgroup") {order}` {sides[order]} it' for order in lacks)
    remedy = f"put {remedy}, or use __syncthreads() or barrier(CLK_LOCAL_MEM_FENCE)"
    if trace.ordering.flights.all:
        # A fence would also wait for the direct loads, which the kernel means to leave in flight.
        remedy = "wait for LDS before it, with `s_waitcnt lgkmcnt(0)` or on gfx12 `s_wait_dscnt 0`"
    message = (
        f"this barrier has no {' or '.join(lacks)} fence for LDS, but the {after.kind} of {subject.quoted(holder)} at "
        f"{subject.position(after.site)} relies on it to follow the {before.kind} at {subject.position(before.site)}, "
        f"and the compiler may move accesses across it; {remedy}"
    )
    return Violation(barrier.site, holder, message)


def _dependence(before: list[Access], after: list[Access], wave: int, uses: Uses) -> tuple[Access, Access] | None:
    """An access from each list, such that two waves meet at a byte and one writes. A made-up address meets all."""
    before = [access for access in before if not access.is_copied]
    for region in dict.fromkeys(access.region for access in after):
        earlier, later = ([access for access in side if access.region is region] for side in (before[::-1], after))
        for writing, others, step in ((earlier, later, 1), (later, earlier, -1)):
            writes = [access for access in writing if access.kind != "read"]
            met = overlaps(writes, others, wave)
            pairs = ((found.write, found.other) for found in met if uses.users(found.other, found.others).any())
            vague = (
                (write, other)
                for write in writes
                for other in others
                if (write.depends | other.depends) & MADE_UP and not (write.is_atomic and other.is_atomic)
            )
            if pair := next(vague, None) or next(pairs, None):
                return pair if step == 1 else (pair[1], pair[0])
    return None


RULE = Rule("unfenced-barrier", "warning", _EXPLANATION, _EXAMPLE, _check)
