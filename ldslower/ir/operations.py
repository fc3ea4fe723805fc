"""One view of what computes a value, be it an instruction or a constant expression."""

from dataclasses import dataclass

from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import words
from ldslower.ir.parser import COMPARISONS
from ldslower.ir.types import Type
from ldslower.ir.values import Value

PASSING = words("bitcast addrspacecast phi select freeze")
"""The opcodes whose result is one of their operands, at most with another type."""
_FAST_MATH = words("fast nnan ninf nsz arcp contract afn reassoc")


@dataclass(frozen=True)
class Operation:
    """The opcode and operands that compute one value."""

    opcode: str = ""
    """Empty for a parameter, a global, a literal, and anything not understood."""
    operands: tuple[Value, ...] = ()
    flags: tuple[str, ...] = ()
    element: Type = types.UNKNOWN
    """The type that a getelementptr indexes."""
    callee: str = ""
    instruction: Instruction | None = None

    @property
    def passed_on(self) -> tuple[Value, ...]:
        """The operands that may become the result. Empty unless the opcode is in `PASSING`."""
        return self.operands[self.opcode == "select" :] if self.opcode in PASSING else ()

    @property
    def bases(self) -> tuple[Value, ...]:
        """The pointers from one of which the result is derived."""
        return self.operands[:1] if self.opcode == "getelementptr" else self.passed_on


def operation_of(body: Body, value: Value) -> Operation:
    if value.kind == "expression" and value.name not in COMPARISONS:
        return Operation(value.name, value.operands, element=value.element or types.UNKNOWN)
    instruction = body.definitions.get(value.name) if value.kind == "local" else None
    if instruction is None or not instruction.parts.understood:
        return Operation()
    parts = instruction.parts
    flags = tuple(flag for flag in parts.flags if parts.callee is None or flag in _FAST_MATH)
    return Operation(instruction.opcode, parts.operands, flags, parts.type, instruction.callee or "", instruction)


def claimed_alignment(value: Value) -> int | None:
    """What the `align` attribute of an argument or a parameter claims, if that is a valid alignment."""
    number, _ = value.align_attribute or (0, None)
    return number if 0 < number <= 1 << 32 and number.bit_count() == 1 else None
