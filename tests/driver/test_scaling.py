"""Work that must grow no faster than the module. It is counted in calls of functions, and not timed."""

import cProfile
import pstats

import pytest

from benchmarks.synthetic import (
    call_graph,
    callees_with_allocas,
    filled_and_read,
    indirect_calls,
    live_together,
    one_library,
)
from ldslower import Options, lower


def calls_to_lower(text):
    with cProfile.Profile() as profile:
        lower(text, Options(verify="none"))
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "generate",
    [
        callees_with_allocas,
        indirect_calls,
        lambda size: call_graph(size // 2, 4 * size, size),
        filled_and_read,
    ],
    ids=["callees with allocas", "indirect calls", "shared functions", "filled and read"],
)
def test_four_times_the_module_takes_about_four_times_the_work(generate):
    # The first run also fills caches.
    _, small, large = (calls_to_lower(generate(size)) for size in (5, 50, 200))
    assert large < 4.6 * small


def test_a_kernel_does_no_work_for_each_pair_of_the_variables_in_a_library():
    """Each kernel's plan lists every variable, so twice as many of both may take four times the work, but not eight."""
    _, small, large = (calls_to_lower(one_library(size)) for size in (5, 30, 60))
    assert large < 4 * small


def test_a_kernel_with_more_variables_than_reuse_weighs_does_no_work_for_each_pair():
    _, small, large = (calls_to_lower(live_together(size)) for size in (5, 300, 600))
    assert large < 2 * small


def test_callees_that_are_never_active_together_have_one_slice():
    (plan,) = lower(callees_with_allocas(50), Options(verify="none")).plan.kernels
    slices = [one for one in plan.placements if one.addressing == "slice"]
    assert len(slices) == 50
    assert {(one.address, one.stride) for one in slices} == {(slices[0].address, 12)}
