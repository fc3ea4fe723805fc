"""Counts the cycles that accesses spend in the banks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ldslower.amdgpu.banks import MOST_PHASES, Phases, phases_of
from ldslower.amdgpu.target import BANK_BYTES
from ldslower.simulate.lanes import Numbers
from ldslower.simulate.launch import Group
from ldslower.simulate.widths import Transfer

_WORD_BITS = 28
_MOST_LANES_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Cost:
    """Cycles of one work-group. The ideal is what the same accesses would take without conflicts."""

    cycles: int = 0
    ideal: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.cycles + other.cycles, self.ideal + other.ideal)

    @property
    def lost(self) -> int:
        return self.cycles - self.ideal


@dataclass(frozen=True)
class Lane:
    """What one active lane asks of the banks."""

    lane: int
    phase: int
    """Only lanes of one phase can conflict."""
    offset: int
    banks: tuple[int, ...]


@dataclass(frozen=True)
class Picture:
    """The wave that fares worst in one access, as lanes against banks. Bank 0 is where the region starts."""

    wave: int
    banks: int
    size: int
    ways: int
    phase: int
    bank: int
    """In that phase, this bank is asked for `ways` distinct words."""
    lanes: tuple[Lane, ...]


@cache
def _phase_of_items(phases: Phases, group: Group) -> Numbers:
    items = np.arange(group.count)
    in_wave = np.array(phases.of_lane, np.int64)[items % group.wave]
    return np.asarray(items // group.wave * MOST_PHASES + in_wave)


class Batch:
    """Accesses of one size and direction, laid out so that NumPy counts them all at once, at any offsets."""

    def __init__(self, group: Group, size: int, is_read: bool, items: Sequence[Numbers]) -> None:
        phases = phases_of(group.processor, size, is_read)
        self._banks, self._words = phases.banks, np.arange(-(-size // BANK_BYTES))
        self._shape = len(items), group.waves * MOST_PHASES, phases.banks
        firsts = np.repeat(np.arange(len(items)) * self._shape[1], [len(each) for each in items])
        self._phases = (firsts + _phase_of_items(phases, group)[np.concatenate(items)] << _WORD_BITS)[:, None]

    def depths(self, offsets: Numbers) -> Numbers:
        """For each access, phase and bank, how many distinct words are wanted. `offsets` has all accesses in a row."""
        words = (offsets // BANK_BYTES)[:, None] + self._words & (1 << _WORD_BITS) - 1
        keys = np.sort(self._phases | words, axis=None)
        keys = keys[np.concatenate(([True], keys[1:] != keys[:-1]))]
        cells = (keys >> _WORD_BITS) * self._banks + (keys & self._banks - 1)
        return np.bincount(cells, minlength=np.prod(self._shape)).reshape(self._shape)

    def cycles(self, offsets: Numbers) -> tuple[Numbers, Numbers]:
        """The cycles of each access, and those that it would take without conflicts."""
        ways = self.depths(offsets).max(axis=2)
        return ways.sum(axis=1), np.count_nonzero(ways, axis=1)


def batches_of(transfers: Iterable[Transfer], group: Group) -> Iterable[tuple[list[Transfer], Batch]]:
    alike: dict[tuple[int, bool], list[Transfer]] = defaultdict(list)
    for transfer in transfers:
        alike[transfer.size, transfer.kind == "read"].append(transfer)
    most = max(_MOST_LANES_AT_ONCE // group.count, 1)
    for (size, is_read), listed in alike.items():
        for first in range(0, len(listed), most):
            part = listed[first : first + most]
            yield part, Batch(group, size, is_read, [transfer.items for transfer in part])


def costs_of(transfers: Sequence[Transfer], group: Group) -> list[Cost]:
    """The cost of one execution of each. Transfers that differ by whole words cost the same, and are counted once."""

    def key(transfer: Transfer) -> object:
        return transfer.pattern, transfer.start % BANK_BYTES, transfer.size, transfer.kind

    costs: dict[object, Cost] = {}
    for part, batch in batches_of({key(transfer): transfer for transfer in transfers}.values(), group):
        cycles, ideal = batch.cycles(np.concatenate([transfer.offsets for transfer in part]))
        costs.update(zip(map(key, part), map(Cost, cycles.tolist(), ideal.tolist()), strict=True))
    return [costs[key(transfer)] for transfer in transfers]


def picture_of(transfer: Transfer, group: Group) -> Picture:
    is_read = transfer.kind == "read"
    phases = phases_of(group.processor, transfer.size, is_read)
    depths = Batch(group, transfer.size, is_read, [transfer.items]).depths(transfer.offsets)[0]
    phase, bank = divmod(int(depths.argmax()), phases.banks)
    wave, lanes = phase // MOST_PHASES, []
    for item, offset in zip(transfer.items.tolist(), transfer.offsets.tolist(), strict=True):
        if item // group.wave == wave:
            banks = tuple((offset + byte) // BANK_BYTES % phases.banks for byte in range(0, transfer.size, BANK_BYTES))
            lanes.append(Lane(item % group.wave, phases.of_lane[item % group.wave], offset, banks))
    return Picture(wave, phases.banks, transfer.size, int(depths.max()), phase % MOST_PHASES, bank, tuple(lanes))
