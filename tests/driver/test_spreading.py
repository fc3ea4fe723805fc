"""A large module is divided among the cores that it may use, and gives the same result however many those are."""

import multiprocessing
import os
import signal
import sys

import pytest

from benchmarks.synthetic import call_graph
from ldslower import LowerError, Options
from ldslower.driver import pipeline, spreading
from ldslower.driver.spreading import Spreading
from ldslower.ir.module import Module
from ldslower.toolchain import cores, parallel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks, and shows an affinity mask")

GAINING = call_graph(12, 24, 12, own_words=512)


@pytest.fixture(autouse=True)
def few_kernels_are_enough(monkeypatch):
    monkeypatch.setattr(spreading, "LEAST_KERNELS", 2)
    monkeypatch.setattr(cores, "_limit", None)


def processes_used(text, processes, jobs=8):
    return set(Spreading([Module(text)], processes)(lambda job: os.getpid(), range(jobs)))


def with_a_worker(in_worker, in_parent=lambda job: job):
    """Runs eight jobs in two processes. The parent holds back until the worker has begun the last."""
    parent, has_begun = os.getpid(), multiprocessing.Event()

    def work(job):
        if os.getpid() == parent:
            assert has_begun.wait(60)
            return in_parent(job)
        has_begun.set()
        return in_worker(job)

    return Spreading([], 2)(work, range(8))


def test_the_result_is_the_same_in_any_number_of_processes():
    alone, spread = (pipeline.run_in_process({"m": GAINING}, Options(verify="none"), processes=n) for n in (1, 3))
    assert all(any(one.shares_with for one in kernel.placements) for kernel in spread.planned.plan.kernels)
    assert spread.modules["m"].text == alone.modules["m"].text
    assert spread.planned.plan == alone.planned.plan
    assert [one.trace for one in spread.planned.program.kernels] == [one.trace for one in alone.planned.program.kernels]


def test_no_more_processes_are_used_than_are_allowed_or_needed():
    assert len(set(with_a_worker(lambda job: os.getpid(), lambda job: os.getpid())) | {os.getpid()}) == 2
    assert processes_used(GAINING, 1) == processes_used(GAINING, 2, jobs=3) == {os.getpid()}


@pytest.mark.parametrize(
    "text",
    [call_graph(2, 30, 2, depth=30), GAINING + "define void @again() {\n  call void @again()\n  ret void\n}\n"],
    ids=["deep calls", "recursion"],
)
def test_a_module_whose_analysis_depends_on_the_order_of_its_kernels_stays_in_one_process(text, monkeypatch):
    monkeypatch.delattr(parallel, "run_forked")
    assert processes_used(text, 2) == {os.getpid()}


def test_the_results_come_in_the_order_of_the_jobs():
    assert with_a_worker(lambda job: job) == list(range(8))


def test_the_error_is_that_of_the_first_job_that_fails():
    def work(job):
        if job > 2:
            raise LowerError(f"job {job}")

    with pytest.raises(LowerError, match="job 3"):
        with_a_worker(work, work)
    assert not multiprocessing.active_children()


def test_an_error_in_the_parent_ends_a_worker_that_is_busy():
    def fail(job):
        raise LowerError("failed")

    with pytest.raises(LowerError, match="failed"):
        with_a_worker(lambda job: signal.pause(), fail)
    assert not multiprocessing.active_children()


def test_a_worker_that_is_killed_gives_one_error():
    with pytest.raises(LowerError, match="a worker process was killed"):
        with_a_worker(lambda job: signal.raise_signal(signal.SIGKILL))


def test_modules_get_no_more_processes_than_the_affinity_mask_has_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {3})
    assert set(parallel.run_all(lambda job: os.getpid(), range(4), 8, "Reading")) == {os.getpid()}


def test_the_affinity_mask_and_the_limit_both_bound_the_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {3, 5, 7})
    for limit, expected in (None, 3), (2, 2), (9, 3):
        cores.limit_to(limit)
        assert cores.usable() == expected
