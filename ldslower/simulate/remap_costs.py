"""What a variable's accesses would cost if its bytes lay elsewhere, and the search for the best such layout."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.amdgpu.target import BANK_BYTES
from ldslower.analysis.remaps import Padding, Remap, Swizzle
from ldslower.caching import cached_property
from ldslower.ir.types import Type
from ldslower.simulate.cycles import Batch, Cost, batches_of
from ldslower.simulate.lanes import Numbers
from ldslower.simulate.launch import Group
from ldslower.simulate.widths import Transfer

_GRANULES = (BANK_BYTES, 8, WIDEST_ACCESS)
PLAIN_ROWS = (128, 256, 512, 1024)
_MOST_SEARCHED_LANES = 1 << 12
_NEARLY_AS_GOOD = 1.05


_Chosen = TypeVar("_Chosen", bound=Remap)


class RemapCosts:
    """The accesses of one variable, which starts `base` bytes into their region."""

    def __init__(self, transfers: Sequence[Transfer], group: Group, base: int = 0, splits: bool = True) -> None:
        """Without `splits`, the caller sees to it that each remap keeps all accesses whole and aligned."""
        self._transfers, self._group, self._base, self._splits = _distinct(transfers), group, base, splits
        self._costs: dict[Remap | None, Cost] = {}
        self._prepared: dict[int, list[tuple[Batch, Numbers, Numbers]]] = {}

    def cost(self, remap: Remap | None = None) -> Cost:
        """An access that is wider than the remap's granule is split, as it would have to be."""
        if remap not in self._costs:
            self._costs[remap] = self._counted(remap)
        return self._costs[remap]

    @cached_property
    def lanes_by_width(self) -> Counter[int]:
        """For each size of access, how many times a lane makes one."""
        lanes = Counter[int]()
        for transfer in self._transfers:
            lanes[transfer.size] += transfer.count * len(transfer.items)
        return lanes

    def _counted(self, remap: Remap | None) -> Cost:
        granule = remap.granule if remap and self._splits else WIDEST_ACCESS
        if granule not in self._prepared:
            batches = batches_of(_no_wider_than(self._transfers, granule), self._group)
            self._prepared[granule] = [
                (batch, batch.offsets - self._base, np.array([one.count for one in part])) for part, batch in batches
            ]
        total = Cost()
        for batch, offsets, counts in self._prepared[granule]:
            cycles = batch.cycles(remap.moved(offsets) if remap else offsets)
            total += Cost(int(cycles @ counts), int(batch.ideal @ counts))
        return total

    @cached_property
    def _few(self) -> "RemapCosts":
        step = 1 + sum(len(transfer.items) for transfer in self._transfers) // _MOST_SEARCHED_LANES
        return (
            self if step == 1 else RemapCosts(_scattered(self._transfers, step), self._group, self._base, self._splits)
        )

    @cached_property
    def _scale(self) -> float:
        return self.cost().cycles / max(self._few.cost().cycles, 1)

    def estimate(self, remap: Remap) -> int:
        """The cycles under a remap, scaled up from those of a sample of the accesses."""
        return round(self._few.cost(remap).cycles * self._scale)

    def best(self, remaps: Iterable[_Chosen]) -> tuple[_Chosen, Cost] | None:
        """The first that is nearly as good as any, and its cost; None if none saves a cycle.

        Of many accesses, a part is enough to choose by. The cost is that of all.
        """
        cycles = {remap: self._few.cost(remap).cycles for remap in remaps}
        if not cycles:
            return None
        enough = min(cycles.values()) * _NEARLY_AS_GOOD
        chosen = next(remap for remap, count in cycles.items() if count <= enough)
        cost = self.cost(chosen)
        return (chosen, cost) if cost.cycles < self.cost().cycles else None


def _distinct(transfers: Iterable[Transfer]) -> list[Transfer]:
    """Unrolled code repeats the same addresses, which are counted once."""
    found: dict[object, Transfer] = {}
    for one in transfers:
        key = one.pattern, one.start, one.size, one.kind
        found[key] = replace(one, count=one.count + found[key].count) if key in found else one
    return list(found.values())


def _scattered(transfers: Sequence[Transfer], step: int) -> list[Transfer]:
    """One in `step`, at multiples of the golden ratio, since a fixed stride could keep in step with a loop."""
    places = range(max(len(transfers) // step, 1))
    return [transfers[int(place * 0.6180339887 % 1 * len(transfers))] for place in places]


def _no_wider_than(transfers: Iterable[Transfer], granule: int) -> Iterator[Transfer]:
    for transfer in transfers:
        if transfer.size <= granule:
            yield transfer
            continue
        whose = transfer.site, transfer.kind, transfer.region, transfer.pattern
        for done in range(0, transfer.size, granule):
            size = min(granule, transfer.size - done)
            yield Transfer(*whose, transfer.start + done, size, transfer.depends, transfer.count)


def rows_of(type: Type | None) -> list[int]:
    """The sizes of an array's rows, or of its elements if they are structs, the outermost first."""
    rows = []
    while type is not None and type.kind == "array" and type.elements[0].kind in ("array", "struct"):
        type = type.elements[0]
        rows.append(type.size)
    return rows


def paddings_for(type: Type | None, least_granule: int = BANK_BYTES) -> list[Padding]:
    """The simplest first: those that lengthen a declared row, and those that keep the widest accesses whole."""
    found = paddings_of_rows(dict.fromkeys([*reversed(rows_of(type)), *PLAIN_ROWS]))
    return [padding for padding in found if padding.granule >= least_granule]


def paddings_of_rows(rows: Iterable[int]) -> list[Padding]:
    return [Padding(row, pad) for row in rows for pad in (*_GRANULES, 32, 64) if row >= 2 * pad]


def swizzles_for(least_granule: int = BANK_BYTES) -> list[Swizzle]:
    """Each is one-to-one on aligned blocks of 256 bytes, since it reads only bits above those that it changes."""
    return [
        Swizzle(shift, bits, granule)
        for bits in range(1, 7)
        for granule in reversed(_GRANULES)
        for shift in range(7, 13)
        if granule >= least_granule and granule << bits <= min(256, 1 << shift)
    ]
