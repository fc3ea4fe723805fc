"""Computes one lane's share of a vector, by doing to single elements what was done to the whole.

With W lanes, a lane's share of a vector of W*C elements is C neighbouring ones.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ldslower.amdgpu import intrinsics
from ldslower.analysis.facts import MOST_DEPTH, Facts, alignment_of, signed
from ldslower.analysis.instructions import is_plain_load
from ldslower.distribute.calls import Indexed, is_packed
from ldslower.distribute.transfer import compute
from ldslower.ir import types
from ldslower.ir.builder import Builder
from ldslower.ir.instructions import Instruction
from ldslower.ir.operations import Operation
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS
from ldslower.ir.structured import only_if, resized, value_if
from ldslower.ir.types import Type
from ldslower.ir.values import Value, array_of, constant
from ldslower.ir.vectors import extract, gathered, joined, repeat, several

_ELEMENT_WISE = BINARY | CASTS | COMPARISONS | {"select", "fneg", "getelementptr"}


def is_element_wise(operation: Operation) -> bool:
    if intrinsic := intrinsics.intrinsic_named(operation.callee):
        return intrinsic.is_element_wise and ".v" in operation.callee
    return operation.opcode in _ELEMENT_WISE


@dataclass
class Workshop:
    """What all the shares in one function have in common."""

    facts: Facts
    gathers: Mapping[Instruction, Indexed]
    """The gathers that are the same for all lanes."""
    tables: dict[str, Value]
    """The constant vectors that were put into memory."""
    needed_whole: set[str] = field(default_factory=set)
    """The vectors that new code reads."""
    split: set[Instruction] = field(default_factory=set)
    """The instructions that new code does a lane's share of."""


class Shares:
    """The shares of one lane. Each is extracted from the whole vector, unless a subclass says where to compute it."""

    def __init__(self, workshop: Workshop, width: int, lane: Value) -> None:
        """`lane` is below `width` wherever the shares are computed."""
        self.workshop = workshop
        self.facts = workshop.facts
        self.width = width
        self.lane = lane
        self._known: dict[str, Value] = {}
        self._depth = 0

    def place_for(self, producer: Instruction, here: Builder) -> Builder | None:
        """Where the share of `producer` may be computed, or None if it must be taken from the whole result."""
        return None

    def of(self, value: Value, here: Builder) -> Value:
        if value.type.kind != "vector":
            return value
        chunk = value.type.count // self.width
        if (repeated := self.facts.splat(value)) is not None:
            return joined(here, [repeated] * chunk)
        if value.kind == "local" and value.name in self._known:
            return self._known[value.name]
        share = self._of_constant(value, chunk, here) or self._of_bit_mask(value, here)
        if share is None and self._depth < MOST_DEPTH:
            self._depth += 1
            share = self._recompute(value, several(chunk, value.type.elements[0]), here)
            self._depth -= 1
        return share or self._taken_from_whole(value, chunk, here)

    def _taken_from_whole(self, vector: Value, chunk: int, here: Builder) -> Value:
        if vector.kind == "local":
            self.workshop.needed_whole.add(vector.name)
        first = compute(here, "mul", self.lane, chunk)
        return joined(here, [extract(here, vector, compute(here, "add", first, step)) for step in range(chunk)])

    def _recompute(self, vector: Value, type: Type, here: Builder) -> Value | None:
        operation = self.facts.operation(vector)
        producer = operation.instruction
        if not self._can_split(vector, operation):
            return None
        place = here if producer is None else self.place_for(producer, here)
        if place is None:
            return None
        if producer is not None and producer in self.workshop.gathers:
            share = self.gather(self.workshop.gathers[producer], place)
        elif producer is not None and producer.opcode == "load":
            align = min(producer.parts.align or vector.type.align, alignment_of(type.store_size))
            share = self._load(place, operation.operands[0], type, align)
        else:
            share = repeat(place, operation, [self.of(operand, place) for operand in operation.operands], type)
        if producer is not None:
            self.workshop.split.add(producer)
            self._known[vector.name] = share
        return share

    def _can_split(self, vector: Value, operation: Operation) -> bool:
        producer = operation.instruction
        if producer is not None and producer in self.workshop.gathers:
            return self.workshop.gathers[producer].width == self.width
        if producer is not None and is_plain_load(producer):
            return is_packed(vector.type.elements[0])
        if operation.opcode == "bitcast":
            source = operation.operands[0].type
            return source.kind == "vector" and source.count % self.width == 0
        return is_element_wise(operation)

    def _load(self, here: Builder, start: Value, type: Type, align: int) -> Value:
        offset = compute(here, "mul", self.lane, type.store_size)
        return here.load(type, here.index(types.I8, start, offset), align)

    def _of_constant(self, vector: Value, chunk: int, here: Builder) -> Value | None:
        element, numbers = vector.type.elements[0], self.facts.integers(vector)
        if self.lane.integer is not None and vector.kind == "aggregate":
            return joined(here, vector.operands[self.lane.integer * chunk :][:chunk])
        if numbers and element.bits > 1:
            step = signed(numbers[1 % len(numbers)] - numbers[0], element.bits)
            if all(number == signed(numbers[0] + index * step, element.bits) for index, number in enumerate(numbers)):
                lane = resized(here, self.lane, element)
                base = compute(here, "mul", lane, signed(step * chunk, element.bits))
                return joined(here, [compute(here, "add", base, number) for number in numbers[:chunk]])
        if numbers and element == types.I1 and chunk == 1 and self.width <= 64:
            bits = constant(signed(sum(1 << index for index, bit in enumerate(numbers) if bit), 64), types.I64)
            return self._own_bit(bits, here)
        if vector.kind != "aggregate" or vector.globals() or not is_packed(element):
            return None
        type = several(chunk, element)
        return self._load(here, self._table(vector, here), type, alignment_of(type.store_size))

    def _of_bit_mask(self, vector: Value, here: Builder) -> Value | None:
        """The lane's share of a mask that is an integer cast to a vector; None for any other vector."""
        operation = self.facts.operation(vector)
        if operation.opcode != "bitcast" or vector.type != types.vector(self.width, types.I1):
            return None
        return self._own_bit(operation.operands[0], here) if operation.operands[0].type.kind == "integer" else None

    def _own_bit(self, bits: Value, here: Builder) -> Value:
        return resized(here, here.binary("lshr", bits, resized(here, self.lane, bits.type)), types.I1)

    def _table(self, vector: Value, here: Builder) -> Value:
        tables, editor = self.workshop.tables, here.owner.editor
        if str(vector) not in tables:
            contents = array_of(vector.type.elements[0], list(vector.operands))
            name = editor.fresh_name("ldslower.lanes")
            tables[str(vector)] = editor.add_variable(
                name, contents.type, types.CONSTANT, contents, kind="constant", align=alignment_of(0)
            )
        return tables[str(vector)]

    def _address(self, access: Indexed, here: Builder) -> Value:
        if access.offsets is None:
            return self.of(access.pointer, here)
        return here.index(access.element, access.pointer, self.of(access.offsets, here))

    def gather(self, access: Indexed, here: Builder) -> Value:
        address, enabled = self._address(access, here), self.of(access.mask, here)
        otherwise = self.of(access.values, here)
        return value_if(here, enabled, lambda: here.load(access.chunk, address, access.align), otherwise)

    def scatter(self, access: Indexed, here: Builder) -> None:
        value, address = self.of(access.values, here), self._address(access, here)
        with only_if(here, self.of(access.mask, here)):
            here.store(value, address, access.align)


def read_across_lanes(builder: Builder, share: Value, width: int) -> Value:
    """The whole vector, as integers of some width, from the shares of the first `width` lanes."""
    if share.type.space is not None:
        pointer = share.type.elements[0] if share.type.kind == "vector" else share.type
        share = builder.cast("ptrtoint", share, several(max(share.type.count, 1), types.integer(pointer.bits)))
    unit = types.integer(math.gcd(share.type.bits, 32))
    count = share.type.bits // unit.bits
    units = builder.cast("bitcast", share, several(count, unit))
    own = [units] if count == 1 else [extract(builder, units, index) for index in range(count)]
    registers = [resized(builder, each, types.I32) for each in own]
    read = [
        builder.call(intrinsics.READ_LANE, types.I32, register, constant(lane))
        for lane in range(width)
        for register in registers
    ]
    return gathered(builder, [resized(builder, each, unit) for each in read])
