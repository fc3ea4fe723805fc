"""Finds the bytes that two waves both touch, among accesses that nothing orders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from ldslower.amdgpu.target import MOST_WORK_ITEMS
from ldslower.simulate.events import Access
from ldslower.simulate.lanes import Numbers

_MOST_CELLS = 1 << 18
_MOST_PAIRS = 500


@dataclass(frozen=True)
class Overlap:
    """The places at which work-items of two accesses meet. From `overlaps`, the two are of different waves."""

    write: Access
    other: Access
    offsets: Numbers
    writers: Numbers
    others: Numbers


class _Cells:
    """Memory in cells of the largest size of which every access covers whole ones."""

    def __init__(self, accesses: Sequence[Access], wave: int) -> None:
        bits = reduce(or_, (access.start | access.size | access.pattern.bits for access in accesses))
        self.size = bits & -bits
        self.first = min(access.first for access in accesses)
        self.count = (max(access.last for access in accesses) - self.first) // self.size + 1
        self.wave = wave

    def of(self, access: Access) -> tuple[Numbers, Numbers]:
        """Each cell that it touches, and the work-item that does."""
        cells, width = (access.pattern.steps + (access.start - self.first)) // self.size, access.size // self.size
        if width == 1:
            return cells, access.items
        return (cells[:, None] + np.arange(width)).ravel(), np.repeat(access.items, width)

    def meet(self, write: Access, other: Access, within_waves: bool = False) -> Overlap | None:
        """Where many work-items write one cell, only the first and the last are compared with `other`."""
        (written, writers), (touched, items) = self.of(write), self.of(other)
        owners = np.full((2, self.count), -1)
        owners[0, written[::-1]], owners[1, written] = writers[::-1], writers
        found = owners[:, touched]
        which, places = np.nonzero((found >= 0) & (within_waves | (found // self.wave != items // self.wave)))
        if not len(places):
            return None
        return Overlap(write, other, touched[places] * self.size + self.first, found[which, places], items[places])


def meeting(first: Access, second: Access) -> Overlap | None:
    """Where two accesses touch the same bytes, whichever work-items make them."""
    if first.region is not second.region or first.first > second.last or first.last < second.first:
        return None
    cells = _Cells([first, second], 1)
    return cells.meet(first, second, within_waves=True) if cells.count <= _MOST_CELLS else None


def overlaps(writes: Sequence[Access], others: Sequence[Access], wave: int) -> Iterator[Overlap]:
    """The accesses must be of one region. Two atomics never count, and the search stops after `_MOST_PAIRS`.

    With waves of one lane it finds where any two work-items meet.
    """
    if not writes or not others:
        return
    first, last = min(write.first for write in writes), max(write.last for write in writes)
    others = [other for other in others if other.first <= last and other.last >= first]
    cells = _Cells([*writes, *others], wave)
    if not others or cells.count > _MOST_CELLS:
        return
    lowest, highest = np.full(cells.count, MOST_WORK_ITEMS), np.full(cells.count, -1)
    for write in writes:
        written, writers = cells.of(write)
        np.minimum.at(lowest, written, writers // wave)
        np.maximum.at(highest, written, writers // wave)
    pairs = 0
    for other in others:
        touched, items = cells.of(other)
        waves = items // wave
        suspects = touched[(lowest[touched] < waves) | (highest[touched] > waves)] * cells.size + cells.first
        if not len(suspects):
            continue
        first, last = int(suspects.min()), int(suspects.max())
        for write in writes:
            if write.first <= last and write.last >= first and not (write.is_atomic and other.is_atomic):
                if (pairs := pairs + 1) > _MOST_PAIRS:
                    return
                if overlap := cells.meet(write, other):
                    yield overlap
