"""A large module is divided among the cores that it may use, and gives the same result however many those are."""

import os
import sys

import pytest

from benchmarks.synthetic import call_graph
from ldslower import LowerError, Options
from ldslower.driver import pipeline, spreading
from ldslower.driver.spreading import Spreading
from ldslower.ir.module import Module
from ldslower.toolchain import cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks, and shows an affinity mask")

GAINING = call_graph(12, 24, 12, own_words=512)


@pytest.fixture(autouse=True)
def few_kernels_are_enough(monkeypatch):
    monkeypatch.setattr(spreading, "LEAST_KERNELS", 2)
    monkeypatch.setattr(cores, "_limit", None)


def processes_used(text, processes, jobs=8):
    return set(Spreading([Module(text)], processes)(lambda job: os.getpid(), range(jobs)))


def test_the_result_is_the_same_in_any_number_of_processes():
    alone, spread = (pipeline.run_in_process({"m": GAINING}, Options(verify="none"), processes=n) for n in (1, 3))
    assert all(any(one.shares_with for one in kernel.placements) for kernel in spread.planned.plan.kernels)
    assert spread.modules["m"].text == alone.modules["m"].text
    assert spread.planned.plan == alone.planned.plan
    assert [one.trace for one in spread.planned.program.kernels] == [one.trace for one in alone.planned.program.kernels]


def test_no_more_processes_are_used_than_are_allowed_or_needed():
    used = processes_used(GAINING, 2)
    assert os.getpid() not in used and len(used) <= 2
    assert processes_used(GAINING, 1) == processes_used(GAINING, 2, jobs=3) == {os.getpid()}


@pytest.mark.parametrize(
    "text",
    [call_graph(2, 30, 2, depth=30), GAINING + "define void @again() {\n  call void @again()\n  ret void\n}\n"],
    ids=["deep calls", "recursion"],
)
def test_a_module_whose_analysis_depends_on_the_order_of_its_kernels_stays_in_one_process(text):
    assert processes_used(text, 2) == {os.getpid()}


def test_the_first_error_comes_back_from_its_process():
    def work(job):
        if job > 2:
            raise LowerError(f"job {job}")

    with pytest.raises(LowerError, match="job 3"):
        Spreading([], 2)(work, range(8))


def test_the_affinity_mask_and_the_limit_both_bound_the_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {3, 5, 7})
    for limit, expected in (None, 3), (2, 2), (9, 3):
        cores.limit_to(limit)
        assert cores.usable() == expected
