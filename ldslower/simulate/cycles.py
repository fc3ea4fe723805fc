"""Counts the cycles that accesses spend in the banks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import msgspec
import numpy as np

from ldslower.amdgpu.banks import MOST_PHASES, Phases, phases_of
from ldslower.amdgpu.target import BANK_BYTES
from ldslower.simulate.events import Pattern
from ldslower.simulate.lanes import Numbers
from ldslower.simulate.launch import Group
from ldslower.simulate.widths import Transfer

_WORD_BITS = 28
_MOST_LANES_AT_ONCE = 1 << 16


class Cost(msgspec.Struct, frozen=True):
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
def _items_by_phase(phases: Phases, group: Group) -> Numbers:
    """A row for each phase of each wave. All phases have as many lanes, and the last wave is taken to be whole."""
    of_lane = phases.of_lane[: group.wave]
    lanes = np.argsort(of_lane, kind="stable").reshape(len(set(of_lane)), -1)
    return np.concatenate([lanes + wave * group.wave for wave in range(group.waves)])


class Batch:
    """Accesses of one size and direction, laid out so that NumPy counts them all at once, wherever their bytes move.

    It has a row for each phase that has a lane. Phases with the same offsets share one, as where all waves read alike.
    """

    def __init__(self, transfers: Sequence[Transfer], group: Group) -> None:
        phases = phases_of(group.processor, transfers[0].size, transfers[0].kind == "read")
        self._banks = phases.banks
        self._words = np.arange(-(-transfers[0].size // BANK_BYTES), dtype=np.int32)[:, None]
        tables = {pattern: _by_phase(pattern, phases, group) for pattern in {one.pattern for one in transfers}}
        counts = [len(tables[one.pattern]) for one in transfers]
        starts = np.repeat([one.start for one in transfers], counts)
        offsets = np.concatenate([tables[one.pattern] for one in transfers]) + starts[:, None]
        rows = offsets.view(f"V{offsets.strides[0]}").ravel()
        _, firsts, self._rows = np.unique(rows, return_index=True, return_inverse=True)
        self.offsets: Numbers = offsets[firsts]
        self.ideal: Numbers = np.array(counts)
        """The cycles that each access would take without conflicts."""
        self._first_rows = np.cumsum(counts) - counts

    def cycles(self, offsets: Numbers) -> Numbers:
        """The cycles of each access, if its bytes have moved from `self.offsets` to these."""
        count = len(offsets)
        firsts = (offsets // BANK_BYTES).astype(np.int32)
        words = (firsts[:, None, :] + self._words & (1 << _WORD_BITS) - 1).reshape(count, -1)
        words.sort()
        # A word that several lanes want counts once. Its repeats go to a bank past the last.
        banks = words & self._banks - 1
        np.putmask(banks[:, 1:], words[:, 1:] == words[:, :-1], self._banks)
        depths = np.bincount((banks * count + np.arange(count)[:, None]).ravel(), minlength=(self._banks + 1) * count)
        ways = depths.reshape(-1, count)[:-1].max(axis=0)
        return np.add.reduceat(ways[self._rows], self._first_rows)


@lru_cache(maxsize=1 << 10)
def _by_phase(pattern: Pattern, phases: Phases, group: Group) -> Numbers:
    """The steps of each phase that has a lane. An idle lane repeats an active one's, which costs nothing."""
    lanes = _items_by_phase(phases, group)
    steps = np.full(group.waves * group.wave, pattern.lowest - 1)
    steps[pattern.items] = pattern.steps
    table = steps[lanes]
    highest = table.max(axis=1, keepdims=True)
    return np.where(table < pattern.lowest, highest, table).compress(highest[:, 0] >= pattern.lowest, axis=0)


def batches_of(transfers: Iterable[Transfer], group: Group) -> Iterable[tuple[list[Transfer], Batch]]:
    alike: dict[tuple[int, bool], list[Transfer]] = defaultdict(list)
    for transfer in transfers:
        alike[transfer.size, transfer.kind == "read"].append(transfer)
    most = max(_MOST_LANES_AT_ONCE // group.count, 1)
    for listed in alike.values():
        for first in range(0, len(listed), most):
            part = listed[first : first + most]
            yield part, Batch(part, group)


def costs_of(transfers: Sequence[Transfer], group: Group) -> list[Cost]:
    """The cost of one execution of each. Transfers that differ by whole words cost the same, and are counted once."""

    def key(transfer: Transfer) -> object:
        return transfer.pattern, transfer.start % BANK_BYTES, transfer.size, transfer.kind

    costs: dict[object, Cost] = {}
    for part, batch in batches_of({key(transfer): transfer for transfer in transfers}.values(), group):
        cycles, ideal = batch.cycles(batch.offsets), batch.ideal
        costs.update(zip(map(key, part), map(Cost, cycles.tolist(), ideal.tolist()), strict=True))
    return [costs[key(transfer)] for transfer in transfers]


def picture_of(transfer: Transfer, group: Group) -> Picture:
    is_read = transfer.kind == "read"
    phases = phases_of(group.processor, transfer.size, is_read)
    in_phase = transfer.items // group.wave * MOST_PHASES + np.array(phases.of_lane)[transfer.items % group.wave]
    words = (transfer.offsets // BANK_BYTES)[:, None] + np.arange(-(-transfer.size // BANK_BYTES))
    wanted = np.array([*{*(in_phase[:, None] << _WORD_BITS | words & (1 << _WORD_BITS) - 1).ravel().tolist()}])
    depths = np.bincount((wanted >> _WORD_BITS) * phases.banks + wanted % phases.banks)
    phase, bank = divmod(int(depths.argmax()), phases.banks)
    wave, lanes = phase // MOST_PHASES, []
    for item, offset in zip(transfer.items.tolist(), transfer.offsets.tolist(), strict=True):
        if item // group.wave == wave:
            banks = tuple((offset + byte) // BANK_BYTES % phases.banks for byte in range(0, transfer.size, BANK_BYTES))
            lanes.append(Lane(item % group.wave, phases.of_lane[item % group.wave], offset, banks))
    return Picture(wave, phases.banks, transfer.size, int(depths.max()), phase % MOST_PHASES, bank, tuple(lanes))
