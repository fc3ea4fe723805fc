"""Runs jobs in worker processes."""

import gc
import mmap
import multiprocessing
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

import click

from ldslower.errors import LowerError
from ldslower.toolchain import cores, stopping

Job = TypeVar("Job")
Done = TypeVar("Done")

_BATCHES_PER_PROCESS = 64
"""So that the process which takes the last batch does not leave the others idle for long."""

_inherited: list[Callable[[], dict[int, bytes]]] = []
"""The work of the `run_forked` that is under way. Its workers find it here, in their copy of this process."""


def run_all(work: Callable[[Job], Done], jobs: Sequence[Job], processes: int, label: str) -> list[Done]:
    """The results come in the order of the jobs, and so does the first error. A terminal shows a progress bar."""
    processes = min(processes, len(jobs), cores.usable())
    if processes <= 1:
        return _collect((_after_tidying(work, job) for job in jobs), len(jobs), label)
    count = cores.usable()
    idle, unfinished = multiprocessing.Semaphore(max(count - len(jobs), 0)), iter(reversed(range(len(jobs))))
    with _workers(processes, None, (idle, count)) as pool:
        with stopping.uninterrupted():
            futures = [pool.submit(_do, work, job) for job in jobs]
        # Once fewer jobs are left than cores, each that ends frees a core for the others to borrow.
        for future in futures:
            future.add_done_callback(lambda _: idle.release() if next(unfinished) < count else None)
        return _collect((future.result() for future in futures), len(jobs), label)


def run_forked(work: Callable[[Job], Done], jobs: Sequence[Job], processes: int) -> list[Done]:
    """As `run_all`, for many small jobs on data that is too large to send. Only the results are pickled.

    This process is one of the `processes`. It takes batches from the front, and its copies take them from the back,
    until they meet. Outside Linux, where forking is unsafe or impossible, it does all the work.
    """
    if sys.platform != "linux" or min(processes, len(jobs)) <= 1:
        return list(map(work, jobs))
    length = -(-len(jobs) // (processes * _BATCHES_PER_PROCESS))
    batches = [jobs[start : start + length] for start in range(0, len(jobs), length)]
    # All processes share these flags. They need no lock, since it does no harm if two take the same batch.
    is_taken = mmap.mmap(-1, len(batches))

    def from_the_back() -> dict[int, bytes]:
        pickled = {}
        for index in reversed(range(len(batches))):
            if not is_taken[index]:
                is_taken[index] = True
                # A batch that fails is left to the parent, which then meets the same error as it would alone.
                with suppress(Exception):
                    pickled[index] = pickle.dumps(list(map(work, batches[index])))
        return pickled

    done: list[Done] = []
    _inherited.append(from_the_back)
    try:
        with is_taken, _workers(processes - 1, "fork") as pool:
            with stopping.uninterrupted():
                futures = [pool.submit(_do_inherited) for _ in range(processes - 1)]
            for index, batch in enumerate(batches):
                found = [future.result().get(index) for future in futures] if is_taken[index] else []
                is_taken[index] = True
                pickled = next(filter(None, found), None)
                done += pickle.loads(pickled) if pickled else map(work, batch)
    finally:
        _inherited.pop()
    return done


def _do_inherited() -> dict[int, bytes]:
    return _inherited[-1]()


@contextmanager
def _workers(count: int, start: str | None, lending: "cores.Lending | None" = None) -> Iterator[ProcessPoolExecutor]:
    others, share = set(multiprocessing.active_children()), max(cores.usable() // count, 1)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(start), _start_worker, (share, lending))
    try:
        yield pool
    except BrokenExecutor:
        raise LowerError("a worker process was killed, perhaps for lack of memory; try a lower -j") from None
    except BaseException:
        # After an error or a signal nobody needs the jobs that are under way. The pool then fails those that wait.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown()


def _start_worker(share_of_cores: int, lending: "cores.Lending | None") -> None:
    stopping.start_worker()
    cores.limit_to(share_of_cores)
    cores.borrow_from(lending)
    threading.Thread(target=_follow_parent, daemon=True).start()
    gc.freeze()
    gc.disable()


def _follow_parent() -> None:
    """A parent that is killed outright cannot end its workers. They would wait for ever, and keep its pipes open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        stopping.stop_from_thread()


def _do(work: Callable[[Job], Done], job: Job) -> Done:
    with stopping.stoppable():
        return _after_tidying(work, job)


def _after_tidying(work: Callable[[Job], Done], job: Job) -> Done:
    """A job makes little garbage until it ends, so the collector runs only between jobs, over what is new."""
    gc.collect(0)
    return work(job)


def _collect(results: Iterable[Done], count: int, label: str) -> list[Done]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(results, count, label, hidden=is_hidden, file=sys.stderr) as progress:
        return list(progress)
