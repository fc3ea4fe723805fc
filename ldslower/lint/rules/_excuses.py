"""Says why two accesses that race in a run may yet be right."""

from collections.abc import Callable, Iterable

import numpy as np

from ldslower.analysis.instructions import is_volatile
from ldslower.simulate.events import Access
from ldslower.simulate.overlaps import Overlap
from ldslower.simulate.simulator import Simulation
from ldslower.simulate.trace import Trace


def run_without(simulation: Simulation, overlap: Overlap, racing: Callable[[Trace], Iterable[Access]]) -> Trace | None:
    """A run in which as many waves make both accesses, and neither is among the `racing` ones.

    The usual samples are impossible values of a mask, a logarithm or a number of lanes, and these runs have others.
    """
    pair = overlap.write, overlap.other
    for trace in simulation.fitting_traces():
        repeats = [[one for one in trace.accesses if one.site == access.site] for access in pair]
        is_as_wide = all(_waves(again, trace) >= _waves([one], trace) for one, again in zip(pair, repeats, strict=True))
        is_inside = not any(one.is_outside for again in repeats for one in again)
        if is_as_wide and is_inside and {one.site for one in pair}.isdisjoint(one.site for one in racing(trace)):
            return trace
    return None


def _waves(accesses: list[Access], trace: Trace) -> int:
    return max((len(np.unique(access.items // trace.group.wave)) for access in accesses), default=0)


def is_meant_for_one_wave(overlap: Overlap, trace: Trace) -> bool:
    """Does the code order the two for the lanes of a wave? Then its author means them to meet only there."""
    if all(is_volatile(access.site[0]) for access in (overlap.write, overlap.other)):
        return True
    return not any(overlap.write in run and overlap.other in run for run in trace.ordering.unordered_in_a_wave())


def is_spare_sum(simulation: Simulation, overlap: Overlap, trace: Trace) -> bool:
    """In a volatile reduction within a wave, the upper lanes add up the next wave's terms, and nobody takes it."""
    read = overlap.other
    if read.kind != "read" or len(read.site) > 1 or not is_volatile(read.site[0]):
        return False
    return not simulation.uses_in(trace).may_have_effect(read, overlap.others)
