"""Reads the calls that can be shared out, and refuses markers whose shapes do not agree."""

from dataclasses import dataclass

from ldslower.analysis.facts import Facts
from ldslower.distribute.names import is_marker, kind_of
from ldslower.errors import LowerError
from ldslower.ir import types
from ldslower.ir.instructions import Instruction
from ldslower.ir.operations import claimed_alignment
from ldslower.ir.types import Type
from ldslower.ir.values import Value, constant, zero
from ldslower.ir.vectors import several

_ONE = constant(1, types.I64)


@dataclass(frozen=True)
class Dimension:
    """One loop of a copy. The strides count elements."""

    size: Value
    target_stride: Value
    source_stride: Value


@dataclass(frozen=True)
class Copy:
    """A memcpy or a memset is a copy of rank one, whose elements are bytes."""

    call: Instruction
    target: Value
    source: Value
    """A pointer, or the byte to fill with."""
    element_bytes: Value
    dimensions: tuple[Dimension, ...]
    is_volatile: bool = False

    @property
    def is_marker(self) -> bool:
        return is_marker(self.call.callee)

    @property
    def pointers(self) -> tuple[Value, ...]:
        return (self.target, self.source) if self.source.type.kind == "pointer" else (self.target,)


@dataclass(frozen=True)
class Indexed:
    """A scatter or a gather."""

    call: Instruction
    is_scatter: bool
    values: Value
    """What is scattered, or what a masked-off lane gathers."""
    pointer: Value
    """One address for each lane, or the base that `offsets` count from."""
    offsets: Value | None
    mask: Value
    align: int

    @property
    def is_marker(self) -> bool:
        return self.offsets is not None

    @property
    def width(self) -> int:
        return self.mask.type.count

    @property
    def element(self) -> Type:
        return self.values.type.elements[0]

    @property
    def chunk(self) -> Type:
        """What one lane moves."""
        return several(self.values.type.count // self.width, self.element)


def is_packed(element: Type) -> bool:
    """Do elements of this type lie in a vector as they do in an array?"""
    return element.bits == 8 * element.size


def _refuse(call: Instruction, problem: str) -> LowerError:
    return call.error(f"@{call.callee} {problem}")


def read_call(call: Instruction, facts: Facts) -> Copy | Indexed | None:
    """None for a standard intrinsic in a form that is not known here."""
    kind, marker = kind_of(call.callee), is_marker(call.callee)
    if marker and call.opcode != "call":
        raise _refuse(call, f"must be used with call, not {call.opcode}")
    if marker and kind != "gather" and call.parts.type != types.VOID:
        raise _refuse(call, f"must return void, not {call.parts.type}")
    if marker:
        return _copy_marker(call, facts) if kind == "copy" else _indexed_marker(call, kind == "scatter")
    if call.opcode != "call" or call.parts.bundles:
        return None
    return _memory_intrinsic(call) if kind in ("memcpy", "memset") else _masked_intrinsic(call, kind == "scatter")


def _memory_intrinsic(call: Instruction) -> Copy | None:
    if len(call.operands) != 4:
        return None
    target, source, size, volatile = call.operands
    if target.type.kind != "pointer" or size.type.kind != "integer":
        return None
    return Copy(call, target, source, _ONE, (Dimension(size, _ONE, _ONE),), volatile.integer != 0)


def _masked_intrinsic(call: Instruction, is_scatter: bool) -> Indexed | None:
    operands, align = list(call.operands), None
    if len(operands) == 4:
        # Before LLVM 22 the alignment is an operand.
        align = operands.pop(2 if is_scatter else 1).integer
    if len(operands) != 3 or any(operand.type.kind != "vector" for operand in operands):
        return None
    values, pointer, mask = operands if is_scatter else (operands[2], operands[0], operands[1])
    if len({operand.type.count for operand in operands}) != 1 or pointer.type.space is None:
        return None
    return Indexed(call, is_scatter, values, pointer, None, mask, align or claimed_alignment(pointer) or 1)


def _copy_marker(call: Instruction, facts: Facts) -> Copy:
    operands = call.operands
    if len(operands) < 3 or len(operands) % 3:
        raise _refuse(
            call,
            "takes a destination, a source and an element size, then a size and two strides for each dimension, "
            f"but has {len(operands)} arguments",
        )
    for position, operand in enumerate(operands, 1):
        if operand.type.kind != "pointer" if position <= 2 else operand.type != types.I64:
            wanted = "a pointer" if position <= 2 else "i64"
            raise _refuse(call, f"needs {wanted} as argument {position}, not {operand.type}")
    element_bytes = facts.constant(operands[2])
    if element_bytes is not None and element_bytes <= 0:
        raise _refuse(call, f"has elements of {element_bytes} bytes; they need at least one")
    dimensions = tuple(Dimension(*operands[first : first + 3]) for first in range(3, len(operands), 3))
    for position, dimension in enumerate(dimensions, 1):
        if (size := facts.constant(dimension.size) or 0) < 0:
            raise _refuse(call, f"has the negative size {size} in dimension {position}")
    return Copy(call, operands[0], operands[1], operands[2], dimensions)


def _indexed_marker(call: Instruction, is_scatter: bool) -> Indexed:
    operands = call.operands if is_scatter else (zero(call.parts.type), *call.operands)
    if len(operands) != 4:
        wanted = "values, a base, offsets and a mask" if is_scatter else "a base, offsets and a mask"
        raise _refuse(call, f"takes {wanted}, but has {len(call.operands)} arguments")
    values, base, offsets, mask = operands
    what = "values" if is_scatter else "result"
    if values.type.kind != "vector":
        raise _refuse(call, f"needs a vector as its {what}, not {values.type}")
    if base.type.kind != "pointer":
        raise _refuse(call, f"needs one pointer as its base, not {base.type}")
    if offsets.type.kind != "vector" or offsets.type.elements[0].kind != "integer" or not offsets.type.count:
        raise _refuse(call, f"needs a vector of integers as its offsets, not {offsets.type}")
    if mask.type.kind != "vector" or mask.type.elements[0] != types.I1:
        raise _refuse(call, f"needs a vector of i1 as its mask, not {mask.type}")
    width, element = offsets.type.count, values.type.elements[0]
    if mask.type.count != width:
        raise _refuse(call, f"has {width} offsets but {mask.type.count} mask bits")
    if values.type.count % width or not values.type.count:
        raise _refuse(call, f"has {values.type.count} elements in its {what}, not a multiple of its {width} offsets")
    if not is_packed(element):
        raise _refuse(call, f"cannot address elements of type {element}; their size must be a power of two in bytes")
    return Indexed(
        call, is_scatter, values, base, offsets, mask, min(claimed_alignment(base) or element.align, element.align)
    )
