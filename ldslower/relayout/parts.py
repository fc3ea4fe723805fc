"""Writes a load, a store, a copy or a fill as several accesses, each of which has an address of its own."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ldslower.ir import types
from ldslower.ir.builder import Builder
from ldslower.ir.instructions import Instruction
from ldslower.ir.operations import claimed_alignment
from ldslower.ir.types import Type
from ldslower.ir.values import Value
from ldslower.ir.vectors import extract, filled, gathered, joined, several


class Part(NamedTuple):
    """Where one of an access's equal parts goes."""

    address: Value
    align: int


def split(builder: Builder, instruction: Instruction, parts: Mapping[Value, Sequence[Part]]) -> None:
    """Emits what replaces the instruction. `parts` has each pointer operand whose variable is remapped."""
    if instruction.pointer is None:
        _copy(builder, instruction, parts)
        return
    own, type, volatile = parts[instruction.pointer], instruction.accessed_type, instruction.is_volatile
    is_between_elements = type.kind == "vector" and type.count % len(own) == 0
    whole = type if is_between_elements else types.vector(len(own), types.integer(8 * type.store_size // len(own)))
    if instruction.opcode == "store":
        value = instruction.operands[0]
        _store(builder, value if whole == type else builder.cast("bitcast", value, whole), own, volatile)
    elif whole == type:
        _load(builder, whole, own, volatile, instruction.name)
    else:
        builder.cast("bitcast", _load(builder, whole, own, volatile), type, instruction.name)


def _copy(builder: Builder, call: Instruction, parts: Mapping[Value, Sequence[Part]]) -> None:
    """Everything is read before anything is written, so the sides may overlap.

    It moves single bytes, since one byte of padding that is poison would spoil a whole wider element. llc joins them.
    """
    target, source = call.operands[:2]
    whole = types.vector(call.operands[2].integer or 0, types.I8)

    def parts_of(pointer: Value) -> Sequence[Part]:
        return parts.get(pointer) or [Part(pointer, claimed_alignment(pointer) or 1)]

    is_fill = source.type.kind != "pointer"
    value = filled(builder, source, whole) if is_fill else _load(builder, whole, parts_of(source))
    _store(builder, value, parts_of(target))


def _load(
    builder: Builder, whole: Type, parts: Sequence[Part], volatile: bool = False, name: str | None = None
) -> Value:
    count, elements = whole.count // len(parts), list[Value]()
    for address, align in parts:
        value = builder.load(several(count, whole.elements[0]), address, align, volatile=volatile)
        if len(parts) == 1:
            return value
        elements += [extract(builder, value, index) for index in range(count)] if count > 1 else [value]
    return gathered(builder, elements, name)


def _store(builder: Builder, value: Value, parts: Sequence[Part], volatile: bool = False) -> None:
    count = value.type.count // len(parts)
    for number, (address, align) in enumerate(parts):
        indices = range(number * count, (number + 1) * count)
        part = value if len(parts) == 1 else joined(builder, [extract(builder, value, index) for index in indices])
        builder.store(part, address, align, volatile)
