"""Finds barriers that only part of the group reaches."""

from collections.abc import Iterator

import numpy as np

from ldslower.lint.rules import Rule
from ldslower.lint.rules._races import races_of
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Barrier
from ldslower.simulate.lanes import BOUNDING, PLACED, UNRELIABLE
from ldslower.simulate.trace import Trace

_EXPLANATION = """
Only part of the group reaches a barrier, because of a branch, a loop whose count differs, or an early return. The
languages leave that undefined. The hardware counts waves and not work-items, so the barrier may be paired with another
one, and the work-items that skipped it have not done what the others wait for. A kernel gets at most three findings.
These are not reported:

- a barrier that whole waves skip, unless that causes a race, since tuned kernels stagger their waves on purpose;
- a branch on loaded data, which may be the same for the whole group;
- the barriers of OpenMP's runtime, whose main thread stands for its whole wave.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[200];
  int item = get_local_id(0);
  if (item >= 200) return;
  tile[item] = values[item];
  barrier(CLK_LOCAL_MEM_FENCE);  // 56 work-items have returned.
  values[item] = tile[199 - item];
}
"""

_MOST_FINDINGS = 3


def _check(subject: Subject) -> Iterator[Violation]:
    return subject.first_few(RULE.name, _violations(subject), _MOST_FINDINGS)


def _violations(subject: Subject) -> Iterator[Violation]:
    simulation, reported = subject.simulation, set[object]()
    traces = simulation.varied_traces
    if any(isinstance(event, Barrier) and event.control & (PLACED | BOUNDING) for event in traces[0].events):
        # A small size makes a test such as `id < size` split the first group.
        traces = [*traces, simulation.smallest_trace]
    for trace in traces:
        for barrier in () if trace.is_steered else _partial(trace):
            quota = subject.quota(RULE.name, barrier.site)
            # All barriers after one early return lack the same work-items, and one finding says it.
            keys = {subject.path(barrier.site), (barrier.items.tobytes(), trace, quota)}
            if not reported.isdisjoint(keys):
                reported |= keys
            elif violation := _judge(subject, trace, barrier):
                reported |= keys
                yield violation


def _partial(trace: Trace) -> Iterator[Barrier]:
    for event in trace.events_before_abort:
        if isinstance(event, Barrier) and len(event.items) < trace.group.count:
            if event.control & UNRELIABLE:
                # From here on the made-up data may decide who is where.
                return
            yield event


def _is_openmp(subject: Subject) -> bool:
    return subject.simulation.kernel.name.startswith("__omp_offloading_")


def _judge(subject: Subject, trace: Trace, barrier: Barrier) -> Violation | None:
    group, simulation = trace.group, subject.simulation
    absent = np.setdiff1d(np.arange(group.count), barrier.items)
    in_split_waves = absent[np.isin(absent // group.wave, barrier.items // group.wave)]
    if not simulation.launch.doubted.isdisjoint(trace.samples_in(barrier.control)):
        return None
    if len(in_split_waves):
        if not simulation.trace.accesses or _is_openmp(subject):
            return None
        item, holder, effect = int(in_split_waves[0]), simulation.holder_of(simulation.trace.accesses[0]), ""
    else:
        race = next((race for race in races_of(subject) if race.trace is trace and race.is_out_of_step), None)
        if race is None:
            return None
        item, holder = int(absent[0]), simulation.holder_at(race.later.region, race.offset)
        effect = f", so the waves are out of step and race at {subject.position(race.later.site)}"
    remedy = "let all reach it, " + ("or allow for the stagger there" if effect else "and guard the accesses instead")
    message = (
        f"only {len(barrier.items)} of {group.count} work-items reach this barrier: {subject.work_item(item)} does "
        f"not{subject.sampled_values(trace, barrier.control)}{effect}; {remedy}"
    )
    return Violation(barrier.site, holder, message, group.is_guess)


RULE = Rule("divergent-barrier", "warning", _EXPLANATION, _EXAMPLE, _check)
