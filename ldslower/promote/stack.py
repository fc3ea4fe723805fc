"""The reserved block of one kernel.

Each work-item owns one slice of the block for the kernel's whole run, so its bytes are never another work-item's.
The slice is a stack: the kernel's own allocas first, then those of its callees. A callee's allocas have the same
offsets in every kernel's callee part.
"""

from dataclasses import dataclass, replace

from ldslower.amdgpu.target import BANK_BYTES
from ldslower.formats.allocas import Slot
from ldslower.ir.types import round_up
from ldslower.pack.packer import Item


@dataclass(frozen=True)
class Stack:
    """The extent of one slice, which grows as slots are added. Every slot stays aligned in every slice."""

    own_end: int = 0
    callee_end: int = 0
    callee_align: int = 1
    align: int = 1
    padding: int = 0
    """Added to each slice, against bank conflicts."""
    avoids_zero: bool = False

    def with_slot(self, slot: Slot, is_own: bool) -> "Stack":
        end, grown = slot.offset + slot.size, replace(self, align=max(self.align, slot.align))
        if is_own:
            return replace(grown, own_end=max(self.own_end, end))
        return replace(grown, callee_end=max(self.callee_end, end), callee_align=max(self.callee_align, slot.align))

    @property
    def lead(self) -> int:
        """Added before the first slice, so that none is at address 0."""
        return self.align if self.avoids_zero else 0

    @property
    def callee_start(self) -> int:
        return round_up(self.own_end, self.callee_align)

    @property
    def stride(self) -> int:
        return round_up(self.callee_start + self.callee_end, self.align) + self.padding

    def block(self, items: int) -> Item | None:
        return Item(self.lead + self.stride * items, self.align) if self.stride else None

    def spread_over_banks(self) -> "Stack":
        """With a stride of an odd number of accesses, one access by neighbouring work-items visits all the banks."""
        unit = max(self.align, BANK_BYTES)
        if self.stride <= unit:
            return self
        return replace(self, padding=(-(-self.stride // unit) | 1) * unit - self.stride)
