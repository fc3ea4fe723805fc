"""Writes vector and element-wise instructions."""

import re
from collections.abc import Sequence

from ldslower.ir import types
from ldslower.ir.builder import Builder
from ldslower.ir.operations import Operation
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS
from ldslower.ir.types import Type
from ldslower.ir.values import Value, constant, poison, zero


def several(count: int, element: Type) -> Type:
    """A vector, or the element itself when there is only one."""
    return element if count == 1 else types.vector(count, element)


def extract(builder: Builder, vector: Value, index: Value | int) -> Value:
    index = constant(index) if isinstance(index, int) else index
    return builder.emit(vector.type.elements[0], f"extractelement {vector}, {index}", "element")


def gathered(builder: Builder, elements: Sequence[Value], name: str | None = None) -> Value:
    """A vector of these elements. If a `name` is given, the result has it."""
    result = poison(types.vector(len(elements), elements[0].type))
    if name is None and all(element.kind == "literal" for element in elements):
        return Value("literal", result.type, f"<{', '.join(map(str, elements))}>")
    for index, element in enumerate(elements):
        own_name = name if index == len(elements) - 1 else None
        result = builder.emit(result.type, f"insertelement {result}, {element}, i32 {index}", "vector", own_name)
    return result


def joined(builder: Builder, elements: Sequence[Value]) -> Value:
    """A vector of these elements, or the element itself when there is only one."""
    return elements[0] if len(elements) == 1 else gathered(builder, elements)


def filled(builder: Builder, byte: Value, type: Type) -> Value:
    """An integer, or a vector of them, whose every byte is this one."""
    if byte.integer == 0:
        return zero(type)
    unit = type.elements[0] if type.kind == "vector" else type
    ones = (1 << unit.bits) // 255
    if byte.integer is not None:
        byte = constant(byte.integer % 256 * ones, unit)
    elif unit.bits > 8:
        byte = builder.binary("mul", builder.cast("zext", byte, unit), ones)
    return joined(builder, [byte] * max(type.count, 1))


def repeat(builder: Builder, operation: Operation, operands: Sequence[Value], type: Type) -> Value:
    """Emits an element-wise operation again, for operands with another number of elements."""
    opcode, listed = " ".join((operation.opcode, *operation.flags)), ", ".join(map(str, operands))
    if operation.callee:
        name = re.sub(r"\.v\d+(?=[a-z])", f".v{type.count}" if type.kind == "vector" else ".", operation.callee)
        builder.owner.editor.declare(name, type, [operand.type for operand in operands])
        text = f"{opcode} {type} @{name}({listed})"
    elif operation.opcode in CASTS:
        text = f"{opcode} {listed} to {type}"
    elif operation.opcode in BINARY or operation.opcode in COMPARISONS:
        text = f"{opcode} {operands[0]}, {operands[1].spelling}"
    elif operation.opcode == "getelementptr":
        text = f"{opcode} {operation.element}, {listed}"
    else:
        text = f"{opcode} {listed}"
    return builder.emit(type, text, operation.opcode)
