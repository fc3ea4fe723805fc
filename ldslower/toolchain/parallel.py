"""Runs jobs in worker processes."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

import click

from ldslower.errors import LowerError
from ldslower.toolchain import cores, stopping

Job = TypeVar("Job")
Done = TypeVar("Done")

_BATCHES_PER_PROCESS = 4
"""So that a process which draws the slow jobs does not leave the others idle for long."""

_inherited: list[Callable[[int], Any]] = []
"""The work of the `run_forked` that is under way. Its workers find it here, in their copy of this process."""


def run_all(work: Callable[[Job], Done], jobs: Sequence[Job], processes: int, label: str) -> list[Done]:
    """The results come in the order of the jobs, and so does the first error. A terminal shows a progress bar."""
    if min(processes, len(jobs)) <= 1:
        return _collect(map(work, jobs), len(jobs), label)
    return _run_in(work, jobs, min(processes, len(jobs)), label)


def run_forked(work: Callable[[Job], Done], jobs: Sequence[Job], processes: int) -> list[Done]:
    """As `run_all`, for many small jobs on data that is too large to send. Only the results are pickled.

    Outside Linux, where forking is unsafe or impossible, this process does all the work.
    """
    if sys.platform != "linux":
        return list(map(work, jobs))
    length = -(-len(jobs) // (processes * _BATCHES_PER_PROCESS))
    batches = [range(len(jobs))[start : start + length] for start in range(0, len(jobs), length)]
    _inherited.append(lambda index: work(jobs[index]))
    try:
        return [done for batch in _run_in(_do_inherited, batches, processes, "", "fork") for done in batch]
    finally:
        _inherited.pop()


def _do_inherited(batch: range) -> list[Any]:
    # As in the parent, little of what the jobs make is garbage.
    gc.disable()
    return list(map(_inherited[-1], batch))


def _run_in(
    work: Callable[[Job], Done], jobs: Sequence[Job], processes: int, label: str, start: str | None = None
) -> list[Done]:
    others, share = set(multiprocessing.active_children()), max(cores.usable() // processes, 1)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context(start), _start_worker, (share,))
    try:
        with stopping.uninterrupted():
            futures = [pool.submit(_do, work, job) for job in jobs]
        return _collect((future.result() for future in futures), len(jobs), label)
    except BrokenExecutor:
        raise LowerError("a worker process was killed, perhaps for lack of memory; try a lower -j") from None
    except BaseException:
        # After an error or a signal nobody needs the jobs that are under way. The pool then fails those that wait.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown()


def _start_worker(share_of_cores: int) -> None:
    stopping.start_worker()
    cores.limit_to(share_of_cores)
    threading.Thread(target=_follow_parent, daemon=True).start()
    gc.freeze()
    gc.enable()


def _follow_parent() -> None:
    """A parent that is killed outright cannot end its workers. They would wait for ever, and keep its pipes open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        stopping.stop_from_thread()


def _do(work: Callable[[Job], Done], job: Job) -> Done:
    with stopping.stoppable():
        return work(job)


def _collect(results: Iterable[Done], count: int, label: str) -> list[Done]:
    is_hidden = count < 2 or not label or not sys.stderr.isatty()
    with click.progressbar(results, count, label, hidden=is_hidden, file=sys.stderr) as progress:
        return list(progress)
