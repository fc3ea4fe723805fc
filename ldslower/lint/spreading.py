"""Spreads the kernels of one module over the cores that are free, or that become free while it is linted."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeVar

from ldslower.toolchain import cores

Job = TypeVar("Job")
Done = TypeVar("Done")

LEAST_CHARACTERS = 150_000
"""Starting a process pays only if its kernels reach so much text."""


def spread(work: Callable[[Job], Done], kernels: Sequence[Job], lengths: Sequence[int]) -> list[Done]:
    """`lengths` are those of the text that each kernel reaches. The results come in the order of the kernels.

    The kernels whose work raises in another process are done by this one, in their order.
    """
    left, done = [*accumulate(reversed(lengths))][::-1], list[Done]()
    while (start := len(done)) < len(kernels):
        wanted = min(len(kernels) - start, left[start] // LEAST_CHARACTERS, cores.in_all())
        with cores.borrowed(max(wanted - 1, 0)) as further:
            if not further:
                done.append(work(kernels[start]))
                continue
            from ldslower.toolchain.parallel import run_forked

            # With only some of the cores, take only that share of the kernels, and then ask for more.
            taken = kernels[start : start + (len(kernels) - start) * (1 + further) // wanted]
            done += run_forked(work, taken, 1 + further)
    return done
