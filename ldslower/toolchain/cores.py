"""How many cores this process may use."""

import os

_limit: int | None = None


def limit_to(count: int | None) -> None:
    """Sets a limit for the whole process, such as that of `-j`. None lifts it."""
    global _limit
    _limit = count


def usable() -> int:
    """Those in its affinity mask, which `taskset` and batch systems narrow. macOS and Windows show no mask."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(present, _limit or present)
