"""Runs one job for each module, in worker processes, with a progress bar on a terminal."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

import click

from ldslower.errors import LowerError
from ldslower.toolchain import stopping

Job = TypeVar("Job")
Done = TypeVar("Done")


def run_all(work: Callable[[Job], Done], jobs: Sequence[Job], processes: int, label: str) -> list[Done]:
    """The results come in the order of the jobs, and so does the first error."""
    if min(processes, len(jobs)) <= 1:
        return _collect(map(work, jobs), len(jobs), label)
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(min(processes, len(jobs)), initializer=_start_worker)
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


def _start_worker() -> None:
    stopping.start_worker()
    gc.enable()
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """A parent that is killed outright cannot end its workers. They would wait for ever, and keep its pipes open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        stopping.stop_from_thread()


def _do(work: Callable[[Job], Done], job: Job) -> Done:
    with stopping.stoppable():
        return work(job)


def _collect(results: Iterable[Done], count: int, label: str) -> list[Done]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(results, count, label, hidden=is_hidden, file=sys.stderr) as progress:
        return list(progress)
