"""Spreads the search for bytes to share over several processes, where that pays and cannot change the result."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.ir.module import Module

Job = TypeVar("Job")
Done = TypeVar("Done")

LEAST_KERNELS = 200
"""Starting a process and sending its results back costs about as much as tracing a hundred small kernels."""


@dataclass(frozen=True)
class Spreading:
    """Runs a job for each of some kernels of these modules, in up to so many processes."""

    modules: Collection[Module]
    processes: int

    def __call__(self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        processes = min(self.processes, len(jobs) // LEAST_KERNELS)
        if processes < 2 or not all(map(_has_shallow_calls, self.modules)):
            return list(map(work, jobs))
        from ldslower.toolchain.parallel import run_forked

        return run_forked(work, jobs, processes)


def _has_shallow_calls(module: Module) -> bool:
    """Analyses cut recursion and deep calls short, and keep their answers for the next kernel.

    Where they do, an answer depends on which kernels came before, and so the output would depend on `-j`.
    """
    names: Collection[str] = module.functions
    for _ in range(MOST_CALL_DEPTH - 1):
        names = {callee for name in names if name in module.functions for callee in module.functions[name].called_names}
    return not names
