"""Emits the code by which a work-item finds its place in its group."""

from dataclasses import dataclass

from ldslower.ir import types
from ldslower.ir.builder import Builder
from ldslower.ir.values import Value, constant

Sizes = tuple[int, int, int] | None
"""The required size of the group in each dimension, where it is known."""

_AXES = "xyz"
_PACKET_SIZES_OFFSET = 4


def attributes_made_untrue(sizes: Sizes) -> frozenset[str]:
    """What a function that emits this code, its call sites and its callers must no longer claim."""
    read = [f"amdgpu-no-workitem-id-{axis}" for index, axis in enumerate(_AXES) if not sizes or sizes[index] > 1]
    return frozenset(read if sizes else [*read, "amdgpu-no-dispatch-ptr"])


def packet_word(builder: Builder, offset: int) -> Value:
    """Loads four bytes of HSA's dispatch packet, which describes the launch."""
    packet = builder.call("llvm.amdgcn.dispatch.ptr", types.pointer(types.CONSTANT))
    return builder.load(types.I32, builder.index(types.I8, packet, offset, inbounds=True), 4, invariant=True)


@dataclass(frozen=True)
class GroupEmitter:
    """Emits a group's sizes and a work-item's index. Outside amdhsa, a function other than a kernel needs `sizes`."""

    builder: Builder
    sizes: Sizes
    is_hsa: bool

    def size(self, axis: int) -> Value:
        """The size that the launch asks for. The last group of a grid may in fact be smaller."""
        builder = self.builder
        if self.sizes:
            return constant(self.sizes[axis])
        if not self.is_hsa:
            return builder.call(f"llvm.r600.read.local.size.{_AXES[axis]}", types.I32)
        # The dispatch packet holds three 16-bit sizes. Scalar loads read whole words.
        word = packet_word(builder, _PACKET_SIZES_OFFSET + axis // 2 * 4)
        return builder.binary("lshr", word, 16) if axis == 1 else builder.binary("and", word, 0xFFFF)

    def index(self) -> Value:
        """A unique number below the group's size. Work-items that are adjacent in x get adjacent numbers."""
        builder, index = self.builder, None
        for axis in (2, 1, 0):
            if self.sizes and self.sizes[axis] == 1:
                continue
            along = builder.call(f"llvm.amdgcn.workitem.id.{_AXES[axis]}", types.I32)
            if index is not None:
                along = builder.binary("add nuw nsw", builder.binary("mul nuw nsw", index, self.size(axis)), along)
            index = along
        return index or constant(0)
