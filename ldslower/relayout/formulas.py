"""Proves that an access lies within one chunk, and finds the cheapest formula for its new address.

A formula has a run-time part and a constant. As much as is provable goes into the constant, so that neighbouring
accesses share their run-time part, and llc can still merge them and use immediate offsets. All arithmetic is on 32 bits
and may wrap.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.analysis.bounds import Bounds
from ldslower.analysis.facts import lowest_bit, signed
from ldslower.analysis.offsets import ADDRESS_BITS, Sum, Terms, Unknown, bounds_of
from ldslower.analysis.remaps import Padding, Remap, Swizzle
from ldslower.ir.types import round_up
from ldslower.relayout.dynamic import ANY_SIZE, MASK
from ldslower.relayout.sight import ObstacleError, SeenAccess

_SMALL_BITS = 28
"""Sums of a few numbers of so many bits cannot wrap."""
_MOST_PARTS = 64
"""The most parts into which a copy or a fill is split. llc turns one that needs more accesses into a loop."""


class Calculation(NamedTuple):
    """One instruction. Equal steps are computed once."""

    opcode: str
    left: "Formula"
    right: "Formula"


Formula = Calculation | Unknown | int


@dataclass(frozen=True)
class Piece:
    """An access, or one of its equal parts. It is `computed + constant` bytes from the access's anchor."""

    computed: Formula
    constant: int
    align: int


def size_after(remap: Remap, size: int) -> int:
    if isinstance(remap, Padding):
        return size + remap.added_bytes(size)
    return round_up(size, remap.granule << remap.bits)


def pieces_of(access: SeenAccess, remap: Remap, size: int | None) -> list[Piece]:
    """The access's new address, or those of its parts if it must be split. Raises `ObstacleError` if it cannot be.

    `size` is that of the largest variable that the access may touch, or None in dynamic LDS.
    """
    if size is None and isinstance(remap, Padding):
        raise ObstacleError("dynamic LDS cannot be padded")
    offset = access.located.offset
    align = offset.alignment
    # The offset of a valid access is small, so a small sum with the same low bits is that offset.
    if not offset.is_exact and offset.bounds.fits(_SMALL_BITS):
        offset = replace(offset, is_exact=True)
    if access.is_atomic_or_volatile:
        if align < min(access.size, access.align, WIDEST_ACCESS):
            raise ObstacleError("an atomic or volatile access is not proved to be as aligned as it claims")
        if remap.granule < min(access.size, align):
            raise ObstacleError("an atomic or volatile access would lose its alignment")
    if piece := _piece(access, offset, access.size, align, remap, size):
        return [piece]
    for stride in _strides(access):
        pieces = [
            _piece(access, offset.plus(Sum(constant=done)), stride, lowest_bit(align | done), remap, size)
            for done in range(0, access.size, stride)
        ]
        if None not in pieces:
            return [piece for piece in pieces if piece]
    if access.is_copy and access.least_part == 1:
        raise ObstacleError(f"a copy or fill of {access.size} bytes would need over {_MOST_PARTS} parts")
    raise ObstacleError(f"an access of {access.size} bytes may straddle two chunks, and cannot be split")


def _strides(access: SeenAccess) -> list[int]:
    """The sizes of the equal parts that it may be split into. A volatile vector is split only where llc must do so."""
    sizes = (WIDEST_ACCESS,) if access.is_atomic_or_volatile else (WIDEST_ACCESS, 8, 4, 2, 1)
    least = max(access.least_part, access.size / _MOST_PARTS if access.is_copy else 0)
    return [size for size in sizes if least <= size < access.size and access.size % size == 0]


def _piece(access: SeenAccess, offset: Sum, length: int, align: int, remap: Remap, size: int | None) -> Piece | None:
    chunk = remap.row if isinstance(remap, Padding) else remap.granule
    division = _Division(offset, chunk, ANY_SIZE if size is None else size)
    if length > math.gcd(align, chunk) and not division.stays_in_chunk(length):
        return None
    back = access.located.anchor_offset.times(-1)
    if isinstance(remap, Padding):
        computed, constant = _padded(offset.plus(back), division, remap)
    else:
        computed, constant = _swizzled(offset, remap, MASK if size is None else remap.changed)
        computed = _add(computed, total_of(back.terms))
    return Piece(computed, constant, min(align, remap.granule))


class _Division:
    """Divides an offset by the size of a chunk.

    The offset is `chunk * whole + rest + constant`, where `whole` has the terms whose factors are multiples of `chunk`.
    """

    def __init__(self, offset: Sum, chunk: int, size: int) -> None:
        self._chunk, self._size, self._constant = chunk, size, offset.constant
        self.whole = tuple((unknown, factor // chunk) for unknown, factor in offset.terms if factor % chunk == 0)
        self._rest = tuple(term for term in offset.terms if term[1] % chunk)
        self._bounds = bounds_of(self._rest)
        self._is_bounded = (
            offset.is_exact and self._bounds.fits(_SMALL_BITS) and offset.constant.bit_length() < _SMALL_BITS
        )
        if self._is_bounded:
            self._step = math.gcd(chunk, *(factor * lowest_bit(unknown.bounds.ones) for unknown, factor in self._rest))
        else:
            # Only the low 32 bits of the terms are known. Together they are the offset, less the constant.
            self.whole, self._rest, self._constant = (), offset.terms, signed(offset.constant, ADDRESS_BITS)
            ones = bounds_of(offset.terms).ones
            self._bounds = Bounds(-self._constant, size - 1 - self._constant, ones)
            self._step = math.gcd(chunk, lowest_bit(ones))

    @property
    def _most_remainder(self) -> int:
        """The largest remainder that `rest` can leave when it is divided by the size of a chunk."""
        chunk, most = self._chunk, self._chunk - self._step
        if chunk.bit_count() == 1:
            most = min(most, self._bounds.ones & chunk - 1)
        return min(most, self._bounds.high) if self._is_bounded and self._bounds.low >= 0 else most

    def _known_quotient(self, length: int) -> int | None:
        """The chunks that `rest` and `constant` add, if that is the same for all `length` bytes and any `rest`."""
        first = (self._bounds.low + self._constant) // self._chunk
        return first if first == (self._bounds.high + self._constant + length - 1) // self._chunk else None

    def stays_in_chunk(self, length: int) -> bool:
        return (
            self._known_quotient(length) is not None
            or self._most_remainder + self._constant % self._chunk + length <= self._chunk
            or self._constant % self._step + length <= self._step
        )

    def quotient(self) -> tuple[Formula, int]:
        """The chunks that `rest` and `constant` add, as a run-time part and a constant."""
        if (known := self._known_quotient(1)) is not None:
            return 0, known
        chunk, rest = self._chunk, total_of(self._rest)
        if not self._is_bounded and abs(self._constant) > self._size:
            return Calculation("udiv", _add(rest, self._constant), chunk), 0
        chunks, kept = divmod(self._constant, chunk)
        kept = 0 if self._most_remainder + kept < chunk else kept - kept % self._step
        if chunk.bit_count() == 1:
            return Calculation("ashr", _add(rest, kept), chunk.bit_length() - 1), chunks
        # An unsigned division rounds down only what is not negative.
        bias = round_up(max(-self._bounds.low, 0) if self._is_bounded else self._size, chunk)
        return Calculation("udiv", _add(rest, kept + bias), chunk), chunks - bias // chunk


def _padded(distance: Sum, division: _Division, padding: Padding) -> tuple[Formula, int]:
    """The padded offset, as a formula and a constant. A term that counts whole rows just gets a longer stride."""
    strided = distance.plus(Sum(division.whole).times(padding.pad))
    computed, constant = division.quotient()
    return _add(total_of(strided.terms), _multiply(computed, padding.pad)), distance.constant + constant * padding.pad


def _swizzled(offset: Sum, swizzle: Swizzle, mask: Formula) -> tuple[Formula, int]:
    """A swizzle reads and changes only bits below `end`, so the terms and the bits from there up are simply added.

    `mask` has the bits that it does change. If that is a run-time value, it may lack any of `swizzle.changed`.
    """
    changed, distance, end = swizzle.changed, swizzle.distance, 1 << swizzle.shift + swizzle.bits
    low = tuple(term for term in offset.terms if term[1] % end)
    high = total_of(tuple(term for term in offset.terms if term[1] % end == 0))
    inside, ones = total_of(low), bounds_of(low).ones
    constant = offset.constant % end
    if constant & ones:
        # The constant may carry into the other bits. Its last few bytes cannot, if they fit into their granule.
        last = constant % swizzle.granule
        last = last if (ones & swizzle.granule - 1) + last < swizzle.granule else 0
        moved = _exclusive_or(_add(inside, constant - last), distance, mask)
        return _add(moved, high), offset.constant - constant + last
    # Without carries a sum is an XOR, over which a swizzle distributes.
    moved = _exclusive_or(inside, distance, mask) if ones >> distance & changed else inside
    may_be_set, flips = (ones | ones >> distance) & changed, constant & changed
    if isinstance(mask, int):
        flips ^= constant >> distance & mask
    elif called_for := constant >> distance & changed:
        moved, may_be_set = Calculation("xor", moved, Calculation("and", mask, called_for)), may_be_set | called_for
    if flips & may_be_set:
        moved = Calculation("xor", moved, flips & may_be_set)
    return _add(moved, high), (offset.constant & ~changed) + (flips & ~may_be_set)


def _exclusive_or(offset: Formula, distance: int, mask: Formula) -> Formula:
    return Calculation("xor", offset, Calculation("and", Calculation("lshr", offset, distance), mask))


def total_of(terms: Terms, constant: int = 0) -> Formula:
    total: Formula = 0
    for unknown, factor in terms:
        total = _add(total, _multiply(unknown, factor))
    return _add(total, constant)


def _add(left: Formula, right: Formula) -> Formula:
    return left if right == 0 else right if left == 0 else Calculation("add", left, right)


def _multiply(left: Formula, factor: int) -> Formula:
    if left == 0 or factor == 1:
        return left
    is_shift = 0 < factor < 1 << ADDRESS_BITS and factor.bit_count() == 1
    return Calculation("shl", left, factor.bit_length() - 1) if is_shift else Calculation("mul", left, factor)


def steps_in(formula: Formula) -> Iterator[Calculation]:
    if isinstance(formula, Calculation):
        yield formula
        yield from steps_in(formula.left)
        yield from steps_in(formula.right)
