"""Runs one job for each module, in worker processes, with a progress bar on a terminal."""

import gc
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

import click

from ldslower.errors import LowerError

Job = TypeVar("Job")
Done = TypeVar("Done")


def run_all(work: Callable[[Job], Done], jobs: Sequence[Job], processes: int, label: str) -> list[Done]:
    """The results come in the order of the jobs, and so does the first error."""
    if min(processes, len(jobs)) <= 1:
        return _collect(map(work, jobs), len(jobs), label)
    pool = ProcessPoolExecutor(min(processes, len(jobs)), initializer=gc.enable)
    try:
        return _collect(pool.map(work, jobs), len(jobs), label)
    except BrokenExecutor:
        raise LowerError("a worker process was killed, perhaps for lack of memory; try a lower -j") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _collect(results: Iterable[Done], count: int, label: str) -> list[Done]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(results, count, label, hidden=is_hidden, file=sys.stderr) as progress:
        return list(progress)
