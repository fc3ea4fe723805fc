"""Finds a layout that mends one variable's bank conflicts, and words it as an edit of the source."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ldslower.amdgpu.banks import WIDEST_ACCESS, phases_of
from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.amdgpu.target import BANK_BYTES, processor_named
from ldslower.analysis.facts import alignment_of
from ldslower.analysis.remaps import Padding, Swizzle
from ldslower.formats.ttgir import ALL_BUFFERS
from ldslower.ir.types import Type
from ldslower.simulate.events import Access
from ldslower.simulate.lanes import DATA, STEERED, UNKNOWN, Numbers
from ldslower.simulate.remap_costs import PLAIN_ROWS, RemapCosts, rows_of, swizzles_for
from ldslower.simulate.simulator import Simulation, SiteCost
from ldslower.simulate.widths import Transfer

_LEAST_SHARE_MENDED = 0.5
_NEARLY_ALL = 0.9
_NOTHING = "no padding or swizzle that lint tried mends half of it, so give neighbouring lanes neighbouring elements"


class _Edit(NamedTuple):
    """A change of layout in words, and the variable's cycles after it."""

    words: str
    cycles: int


@dataclass(frozen=True)
class _Run:
    """Bytes that must stay adjacent: for each lane, or each wave, the first and the last."""

    firsts: Numbers
    lasts: Numbers


class Advisor:
    """Advises on the variable of `worst`, whose conflicts lose so many cycles."""

    def __init__(self, simulation: Simulation, worst: SiteCost, lost: int) -> None:
        self._simulation, self._worst, self._holder, self._lost = simulation, worst, worst.holder, lost
        self._type = worst.holder.variable.tail.type if worst.holder.variable else None
        self._costs = simulation.accesses_of(worst.holder)
        known = (one for one in simulation.trace.accesses if not one.depends & UNKNOWN)
        self._accesses = [one for one in known if one.region is worst.holder.region and self._is_own(one)]
        self._distinct = list({(one.pattern, one.start, one.size, one.align): one for one in self._accesses}.values())

    def _is_own(self, access: Access) -> bool:
        return self._simulation.holder_of(access) == self._holder

    def advice(self) -> str:
        """An edit of the declaration alone comes before those that change every index."""
        declared = rows_of(self._type)[::-1]
        others = [row for row in dict.fromkeys([*self._lane_stride, *PLAIN_ROWS]) if row not in declared]
        swizzled = self._swizzle(self._swizzles)
        edits = [self._realigning([*declared, *others]), self._padding(declared)]
        edits += self._swizzle(filter(self._by_row, self._swizzles)), self._padding(others), swizzled
        savings = {edit: self._costs.cost().cycles - edit.cycles for edit in edits if edit}
        least = max(_NEARLY_ALL * max(savings.values(), default=0), _LEAST_SHARE_MENDED * self._lost)
        good = [edit for edit in savings if savings[edit] >= least]
        # Gluon has a layout for a swizzle as well as for a padding.
        offered = good[:1] + [one for one in good[1:] if one == swizzled and self._holder.name == ALL_BUFFERS]
        if not offered and (narrow := self._narrow()) and self._costs.cost().cycles - narrow.cycles >= least:
            offered, savings = [narrow], {narrow: self._costs.cost().cycles - narrow.cycles}
        shares = ((one.words, savings[one] / self._simulation.cost.cycles) for one in offered)
        worded = (f"{words}, which saves {share:.0%} of the kernel's cycles" for words, share in shares)
        return "; or ".join(worded) or _NOTHING

    def _narrow(self) -> _Edit | None:
        """The best layout that splits wide accesses, as a last resort. The cycles of the parts are counted."""
        least = max(BANK_BYTES, self._type.align if self._type else 0)
        if least >= self._granule or self._fills:
            return None
        rows = dict.fromkeys([*rows_of(self._type)[::-1], *self._lane_stride, *PLAIN_ROWS])
        edits = filter(None, [self._swizzle(swizzles_for(least)), self._padding(rows, least)])
        best = min(edits, key=lambda edit: edit.cycles, default=None)
        return best and best._replace(words=f"split its wide accesses into ones of {least} bytes, and {best.words}")

    # What a layout must keep

    @cached_property
    def _granule(self) -> int:
        """The alignment that the elements have, or that any access relies on."""
        relied_on = (min(alignment_of(one.size), one.align) for one in self._distinct if not one.is_copied)
        filled = (min(one.size, WIDEST_ACCESS) for one in self._distinct if _is_direct_load(one))
        most = max(BANK_BYTES, self._type.align if self._type else 0, *relied_on, *filled)
        return min(1 << (most - 1).bit_length(), WIDEST_ACCESS)

    @cached_property
    def _fills(self) -> list[_Run]:
        """What each wave fills with one direct load."""
        runs = []
        for access in filter(_is_direct_load, self._distinct):
            starts = np.flatnonzero(np.diff(access.items // self._worst.group.wave, prepend=-1))
            offsets = access.offsets - self._holder.start
            lasts = np.maximum.reduceat(offsets, starts) + access.size - 1
            runs.append(_Run(np.minimum.reduceat(offsets, starts), lasts))
        return runs

    @cached_property
    def _whole(self) -> _Run:
        """No padding may split an access, a copy, or what a wave fills."""
        firsts = [one.offsets - self._holder.start for one in self._distinct]
        lasts = [first + one.size - 1 for first, one in zip(firsts, self._distinct, strict=True)]
        return _Run(
            np.concatenate(firsts + [run.firsts for run in self._fills]),
            np.concatenate(lasts + [run.lasts for run in self._fills]),
        )

    @cached_property
    def _room(self) -> int:
        """The bytes by which it may grow before the kernel passes the processor's limit."""
        holders = {site.holder for site in self._simulation.sites}
        return processor_named(self._worst.group.processor).limit - sum(holder.size or 0 for holder in holders)

    @cached_property
    def _lane_stride(self) -> list[int]:
        """The distance between the first lanes of the worst access, if it may be the size of an undeclared row."""
        steps = self._worst.worst.pattern.steps
        return [int(step) for step in steps[1:2] if step >= 4 * WIDEST_ACCESS and step % BANK_BYTES == 0]

    # Paddings

    def _paddings(self, rows: Iterable[int], step: int) -> list[Padding]:
        """Those of all lengths that differ in the banks, the smallest first."""
        period = phases_of(self._worst.group.processor, BANK_BYTES, is_read=True).banks * BANK_BYTES
        size, found = self._holder.size or int(self._whole.lasts.max()) + 1, list[Padding]()
        for row in rows:
            if np.array_equal(self._whole.firsts // row, self._whole.lasts // row):
                unit = math.lcm(step, self._element_of(row) or 1)
                pads = range(-self._unused_in(row) // unit * unit, max(math.lcm(period, unit), 2 * unit), unit)
                found += (Padding(row, pad) for pad in pads if pad and pad >= -self._unused_in(row))
        fitting = (one for one in found if one.added_bytes(size) <= self._room)
        return sorted(fitting, key=lambda one: (one.pad / one.row, abs(one.pad)))

    def _unused_in(self, row: int) -> int:
        """The bytes at the end of a declared row that only pad it. They count only if every access was seen."""
        is_sure = self._simulation.coverage == 1 and not any(one.depends & (DATA | STEERED) for one in self._accesses)
        is_seen = is_sure and not self._worst.group.is_guess and self._element_of(row)
        unused = row - 1 - int((self._whole.lasts % row).max()) if is_seen else 0
        return unused if 8 * unused <= row else 0

    def _element_of(self, row: int) -> int | None:
        """The size of the elements of a declared row; None if it is a struct, or no row has that size."""
        array = self._array_of(row)
        return array.elements[0].size if array else None

    def _array_of(self, row: int) -> Type | None:
        type = self._type if row in rows_of(self._type) else None
        while type is not None and type.size != row:
            type = type.elements[0]
        return type if type is not None and type.kind == "array" else None

    def _padding(self, rows: Iterable[int], step: int = 0) -> _Edit | None:
        found = self._costs.best(self._paddings(rows, step or self._granule))
        return found and _Edit(self._in_words(found[0]), found[1].cycles)

    def _realigning(self, rows: Iterable[int]) -> _Edit | None:
        """The padding for 16-byte accesses that an earlier padding has misaligned, and that llc therefore splits."""
        if any(one.size != WIDEST_ACCESS or one.is_copied for one in self._distinct):
            return None
        firsts = self._whole.firsts
        if (align := alignment_of(int(np.bitwise_or.reduce(firsts)))) == WIDEST_ACCESS:
            return None
        whole = [
            Transfer(one.site, one.kind, one.region, one.pattern, one.start, one.size, one.depends)
            for one in self._accesses
        ]
        aligning = (one for one in self._paddings(rows, BANK_BYTES) if not (one.moved(firsts) % WIDEST_ACCESS).any())
        found = RemapCosts(whole, self._worst.group, self._holder.start, splits=False).best(aligning)
        cause = f"its 16-byte accesses are aligned to only {align} bytes"
        return found and _Edit(f"{cause}, so {self._in_words(found[0])}", found[1].cycles)

    def _in_words(self, padding: Padding) -> str:
        row, pad = padding.row, padding.pad
        if array := self._array_of(row):
            counts = f"from {array.count} elements to {array.count + pad // array.elements[0].size}"
            return (
                f"pad each row with {pad} bytes, {counts}" if pad > 0 else f"drop the unused end of each row, {counts}"
            )
        if row in rows_of(self._type):
            return f"pad each element of {row} bytes with {pad} more"
        words, unit = f"pad it with {pad} bytes after every {row}", self._flat_element
        if unit is None or row % unit or pad % unit:
            return words
        return f"{words}, so that element i is at `i + i / {row // unit}{_times(pad // unit)}`"

    @cached_property
    def _flat_element(self) -> int | None:
        """The size of the elements of an array of one dimension. Bytes are rarely the real elements."""
        if self._type is None or self._type.kind != "array" or rows_of(self._type):
            return None
        return size if (size := self._type.elements[0].size) > 1 else None

    # Swizzles

    @cached_property
    def _swizzles(self) -> list[Swizzle]:
        return [one for one in swizzles_for(self._granule) if self._keeps_fills(one)]

    def _swizzle(self, swizzles: Iterable[Swizzle]) -> _Edit | None:
        found = self._costs.best(swizzles)
        return found and _Edit(self._swizzle_in_words(found[0]), found[1].cycles)

    def _keeps_fills(self, swizzle: Swizzle) -> bool:
        """The lanes of a direct load can trade their sources, but not their places in LDS."""
        block = swizzle.granule << swizzle.bits
        return not any(((run.firsts | run.lasts + 1) % block).any() for run in self._fills)

    def _by_row(self, swizzle: Swizzle) -> str:
        """The new indices of a two-dimensional array; empty if the swizzle does not just reorder each row."""
        rows = rows_of(self._type)
        element = self._element_of(rows[0]) if len(rows) == 1 else None
        if element is None or swizzle.granule % element or not _reorders_rows(swizzle, rows[0]):
            return ""
        return f"[row][{_exclusive_or('column', 'row', swizzle, rows[0], element)}]"

    def _swizzle_in_words(self, swizzle: Swizzle) -> str:
        unit, block = self._flat_element, swizzle.granule << swizzle.bits
        if indices := self._by_row(swizzle):
            words = f"index it as `{indices}`"
        elif unit and swizzle.granule % unit == 0:
            words = f"move each element i to `{_exclusive_or('i', 'i', swizzle, unit, unit)}`"
        else:
            words = f"move the byte at each offset o to `{_exclusive_or('o', 'o', swizzle, 1, 1)}`"
        if self._holder.size is None or self._holder.size % block:
            words += f", with its size a multiple of {block} bytes"
        if self._holder.name == ALL_BUFFERS:
            return words + self._in_gluon(swizzle)
        if self._fills:
            length = max(int((run.lasts - run.firsts).max()) + 1 for run in self._fills)
            words += f" (one direct load fills {length} adjacent bytes, so swizzle its source and not its place in LDS)"
        return words

    def _in_gluon(self, swizzle: Swizzle) -> str:
        """Gluon XORs the number of each `vec` elements of a row with `row / per_phase % max_phase`."""
        instruction = self._worst.site[0]
        if instruction.pointer is None:
            return ""
        type = instruction.accessed_type
        element = (type.elements[0] if type.kind == "vector" else type).size
        row = next(iter(self._lane_stride), 1 << swizzle.shift)
        if swizzle.granule % element or not _reorders_rows(swizzle, row):
            return ""
        vec, per_phase, max_phase = swizzle.granule // element, (1 << swizzle.shift) // row, 1 << swizzle.bits
        layout = f"SwizzledSharedLayout({vec}, {per_phase}, {max_phase}, order)"
        return f" (in Gluon `{layout}`, if its rows are {row // element} elements of {element} bytes, not yet swizzled)"


def _is_direct_load(access: Access) -> bool:
    intrinsic = intrinsic_named(access.site[0].callee)
    return access.is_copied and (access.is_assembly or bool(intrinsic and intrinsic.fills_lds))


def _reorders_rows(swizzle: Swizzle, row: int) -> bool:
    return row.bit_count() == 1 and swizzle.granule << swizzle.bits <= row <= 1 << swizzle.shift


def _exclusive_or(changed: str, read: str, swizzle: Swizzle, read_unit: int, changed_unit: int) -> str:
    """An expression in C and in Python. Each of the two indices counts in a unit of so many bytes."""
    shift = swizzle.shift - (read_unit.bit_length() - 1)
    shifted = f"{read} >> {shift}" if shift else read
    return f"{changed} ^ ({shifted} & {(1 << swizzle.bits) - 1}){_times(swizzle.granule // changed_unit)}"


def _times(factor: int) -> str:
    return f" * {factor}" * (factor != 1)
