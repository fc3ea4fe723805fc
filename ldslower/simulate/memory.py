"""What the group has stored: in each work-item's private memory, and in LDS."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ldslower.simulate.events import Region
from ldslower.simulate.lanes import NOT_COMPUTED, Bits, Lanes, Mask, Numbers, blend, ones, scramble

_MOST_ADDRESSES = 32
_MOST_KEPT_BYTES = 1 << 18
_MOST_FORGOTTEN_BYTES = 1 << 12
_SCALARS = [np.dtype(f"u{size}") for size in (1, 2, 4, 8)]


class PrivateMemory:
    """Work-items mostly use the same private address at once, so one entry holds a byte for the whole group."""

    def __init__(self) -> None:
        self._bytes: dict[int, tuple[Lanes, int, int]] = {}
        """For each byte, the stored value that covers it, with that value's address and size."""
        self.top = 16

    def allocate(self, size: int, align: int) -> int:
        address = -(-self.top // align) * align
        self.top = address + size
        return address & ones(32)

    def release(self, top: int) -> None:
        if top != self.top:
            self.forget(top, self.top - top)
            self.top = top

    def forget(self, address: int, size: int) -> None:
        is_short = size <= _MOST_FORGOTTEN_BYTES
        for byte in range(address, address + size) if is_short else [at for at in self._bytes if at >= address]:
            self._bytes.pop(byte, None)

    def load(self, address: Bits, size: int, mask: Mask) -> Lanes:
        if size > 8:
            return NOT_COMPUTED
        if isinstance(address, int):
            return self._load(address, size)
        first, *others = np.unique(address[mask]).tolist()
        if len(others) >= _MOST_ADDRESSES:
            return NOT_COMPUTED
        value = self._load(first, size)
        for each in others:
            value = blend(address == each, self._load(each, size), value)
        return value

    def _load(self, address: int, size: int) -> Lanes:
        cells = [self._bytes.get(byte) for byte in range(address, address + size)]
        first = cells[0] if cells else None
        if first is not None and first[1:] == (address, size) and all(cell is first for cell in cells):
            return first[0]
        bits, depends = 0, 0 if any(cells) else NOT_COMPUTED.depends
        for place, cell in enumerate(cells):
            if cell is not None:
                bits = bits | (cell[0].bits >> 8 * (address + place - cell[1]) & 255) << 8 * place
                depends |= cell[0].depends
        return Lanes(bits, depends)

    def store(self, address: Bits, size: int, value: Lanes, mask: Mask) -> None:
        if isinstance(address, int):
            self._store(address, size, value, mask)
            return
        distinct = np.unique(address[mask]).tolist()
        if len(distinct) > _MOST_ADDRESSES:
            self.forget(distinct[0], distinct[-1] + size - distinct[0])
            return
        for each in distinct:
            self._store(each, size, value, mask & (address == each))

    def _store(self, address: int, size: int, value: Lanes, mask: Mask) -> None:
        if size > 8:
            self.forget(address, size)
            return
        if address in self._bytes and not mask.all():
            value = blend(mask, value, self._load(address, size))
        self._bytes.update(dict.fromkeys(range(address, address + size), (value, address, size)))


def _bytes(first: int, last: int) -> int:
    return (1 << min(max(last + 1, 0), _MOST_KEPT_BYTES)) - (1 << min(max(first, 0), _MOST_KEPT_BYTES))


@cache
def _noise(words: int) -> NDArray[np.uint8]:
    return np.asarray(scramble(np.arange(words, dtype=np.uint64))).view(np.uint8)


class SharedMemory:
    """LDS starts as noise. Offsets outside a region wrap around."""

    def __init__(self) -> None:
        self._regions: dict[Region, NDArray[np.uint8]] = {}
        self._foreign: dict[Region, int] = {}
        """A bit for each byte that may hold data from outside the group."""

    def mark_foreign(self, region: Region, first: int, last: int) -> None:
        self._foreign[region] = self._foreign.get(region, 0) | _bytes(first, last)

    def has_foreign(self, region: Region, first: int, last: int) -> bool:
        return region in self._foreign and bool(self._foreign[region] & _bytes(first, last))

    def _cells(self, region: Region, offsets: Numbers, size: int) -> tuple[NDArray[np.unsignedinteger], Numbers]:
        """The region as an array of scalars, and the index of each. An unaligned offset is rounded down."""
        if region not in self._regions:
            words = 1 << (min(region.size or _MOST_KEPT_BYTES, _MOST_KEPT_BYTES) // 8).bit_length()
            self._regions[region] = _noise(words).copy()
        shift = min(max(size, 1).bit_length() - 1, 3)
        cells = self._regions[region].view(_SCALARS[shift])
        return cells, offsets >> shift & len(cells) - 1

    def load(self, region: Region, offsets: Numbers, size: int) -> NDArray[np.uint64]:
        cells, places = self._cells(region, offsets, size)
        return cells.take(places).astype(np.uint64)

    def store(self, region: Region, offsets: Numbers, size: int, bits: Bits) -> None:
        cells, places = self._cells(region, offsets, size)
        cells[places] = bits & ones(8 * cells.itemsize)

    def add(self, region: Region, offsets: Numbers, size: int, bits: Bits) -> NDArray[np.uint64]:
        """An atomic addition, by one work-item after the other. Gives what each of them saw."""
        cells, places = self._cells(region, offsets, size)
        order = np.argsort(places, kind="stable")
        added = (np.zeros(len(places), np.uint64) + bits)[order]
        before = np.cumsum(added) - added
        seen = np.empty(len(places), np.uint64)
        seen[order] = cells[places[order]] + before - before[np.searchsorted(places[order], places[order])]
        cells[places[order]] = seen[order] + added
        return seen & np.uint64(ones(8 * size))
