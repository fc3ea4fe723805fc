"""How many cores this process may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.synchronize import Semaphore

    Lending = tuple[Semaphore, int]
    """The cores for which a pool has no job left, and how many it has in all."""

_limit: int | None = None
_pool: "Lending | None" = None


def limit_to(count: int | None) -> None:
    """Sets a limit for the whole process, such as that of `-j`. None lifts it."""
    global _limit
    _limit = count


def usable() -> int:
    """Those in its affinity mask, which `taskset` and batch systems narrow. macOS and Windows show no mask."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(present, _limit or present)


def borrow_from(pool: "Lending | None") -> None:
    """For a new worker."""
    global _pool
    _pool = pool


def in_all() -> int:
    """As `usable`, but a worker counts those of its whole pool."""
    return _pool[1] if _pool else usable()


@contextmanager
def borrowed(most: int) -> Iterator[int]:
    """Gives the number of further cores that are free now. No other worker takes them until the block ends."""
    if _pool is None:
        yield min(most, usable() - 1)
        return
    count = sum(_pool[0].acquire(block=False) for _ in range(most))
    try:
        yield count
    finally:
        for _ in range(count):
            _pool[0].release()
