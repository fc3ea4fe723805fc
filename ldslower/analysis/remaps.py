"""The two ways to move the bytes of a variable so that its accesses meet fewer bank conflicts."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ldslower.analysis.facts import alignment_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Padding:
    """`pad` unused bytes follow each `row` bytes."""

    row: int
    pad: int

    @property
    def granule(self) -> int:
        """Aligned chunks of so many bytes stay whole and aligned."""
        return alignment_of(self.row | self.pad)

    def moved(self, offsets: "NDArray[np.int64]") -> "NDArray[np.int64]":
        return offsets + offsets // self.row * self.pad

    def added_bytes(self, size: int) -> int:
        return max(size - 1, 0) // self.row * self.pad


@dataclass(frozen=True)
class Swizzle:
    """The number of a chunk of `granule` bytes is XORed with `bits` bits of the offset, from bit `shift` up."""

    shift: int
    bits: int
    granule: int

    @property
    def changed(self) -> int:
        """The bits of an offset that it may flip."""
        return ((1 << self.bits) - 1) * self.granule

    @property
    def distance(self) -> int:
        """How far above each of those lies the bit that flips it."""
        return self.shift - (self.granule.bit_length() - 1)

    def moved(self, offsets: "NDArray[np.int64]") -> "NDArray[np.int64]":
        return offsets ^ offsets >> self.distance & self.changed

    def within(self, size: int) -> "Swizzle":
        """The part of it that moves none of so many bytes past their end."""
        return replace(self, bits=(self.changed & size - 1 & ~size).bit_count())


Remap = Padding | Swizzle
