"""Operands: those read from the text, and those that a pass makes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ldslower.ir import types
from ldslower.ir.lexer import Tokens, integer_of, pattern
from ldslower.ir.types import Type

_ZERO = pattern(r'zeroinitializer|null|false|[su]?0x0+|0(?:\.0*(?:[eE][-+]?\d+)?)?|c"(?:\\00)*"')

ValueKind = Literal["local", "global", "literal", "expression", "aggregate", "metadata", "assembly"]


@dataclass(slots=True, eq=False)
class Value:
    """One operand. Two mentions of the same name are different objects, each with its place in the text."""

    kind: ValueKind
    type: Type
    name: str
    """A local's or global's name, a literal's spelling, an expression's opcode, or the text of inline assembly."""
    operands: tuple["Value", ...] = ()
    element: Type | None = None
    """The type that a getelementptr expression indexes."""
    attributes: tuple[str, ...] = ()
    """An argument's attributes, or an expression's flags, by their first words."""
    tokens: Tokens | None = None
    type_tokens: tuple[int, int] | None = None
    value_tokens: tuple[int, int] = (0, 0)

    @property
    def integer(self) -> int | None:
        """The value of an integer constant, as it is written: `true` is 1, and `i8 -1` is not 255."""
        if self.kind != "literal" or self.type.kind != "integer":
            return None
        if self.name in ("true", "false", "zeroinitializer"):
            return int(self.name == "true")
        return integer_of(self.name)

    @property
    def is_undefined(self) -> bool:
        return self.kind == "literal" and self.name in ("undef", "poison")

    @property
    def is_null(self) -> bool:
        return self.kind == "literal" and self.name in ("null", "zeroinitializer")

    @property
    def is_all_zeros(self) -> bool:
        return all(
            value.kind == "aggregate" or (value.kind == "literal" and _ZERO.fullmatch(value.name) is not None)
            for value in self.walk()
        )

    @property
    def span(self) -> tuple[int, int]:
        assert self.tokens is not None
        return self.tokens.span(*self.value_tokens)

    @property
    def align_attribute(self) -> tuple[int, tuple[int, int]] | None:
        """The number in the `align` attribute of an argument or a parameter, and where it stands in the text."""
        if "align" not in self.attributes or self.tokens is None or self.type_tokens is None:
            return None
        at = self.tokens.items.index("align", self.type_tokens[1]) + 1
        at += self.tokens.items[at] == "("
        return integer_of(self.tokens.items[at]) or 0, self.tokens.spans[at]

    @property
    def spelling(self) -> str:
        """The value without its type."""
        if self.kind in ("local", "global"):
            return ("%" if self.kind == "local" else "@") + self.name
        if self.tokens is None:
            return self.name
        start, end = self.span
        return self.tokens.text[start:end]

    @property
    def identity(self) -> str:
        """The same for equal constants, however they are spaced."""
        if not self.operands:
            return f"{self.type} {self.kind} {self.name}"
        operands = ", ".join(operand.identity for operand in self.operands)
        return f"{self.type} {self.name} {self.attributes} {self.element} ({operands})"

    def __str__(self) -> str:
        return f"{self.type} {self.spelling}"

    def walk(self) -> Iterator["Value"]:
        """This value and every value nested in it."""
        pending = [self]
        while pending:
            value = pending.pop()
            yield value
            pending.extend(reversed(value.operands))

    def globals(self) -> list[str]:
        if not self.operands:
            return [self.name] if self.kind == "global" else []
        return [value.name for value in self.walk() if value.kind == "global"]


def constant(number: int, type: Type = types.I32) -> Value:
    return Value("literal", type, str(number))


def poison(type: Type) -> Value:
    return Value("literal", type, "poison")


def zero(type: Type) -> Value:
    return Value("literal", type, "zeroinitializer")


def local(name: str, type: Type) -> Value:
    return Value("local", type, name)


def symbol(name: str, space: int) -> Value:
    return Value("global", types.pointer(space), name)


def offset_from(base: Value, offset: int) -> Value:
    """The constant address `offset` bytes into a global."""
    if offset == 0:
        return base
    return Value("literal", base.type, f"getelementptr inbounds (i8, {base}, i32 {offset})")


def field_of(struct: Type, base: Value, index: int) -> Value:
    """The constant address of a field of a global."""
    if index == 0:
        return base
    return Value("literal", base.type, f"getelementptr inbounds ({struct}, {base}, i32 0, i32 {index})")


def lds_address(address: int) -> Value:
    lds = types.pointer(types.LDS)
    return Value("literal", lds, f"inttoptr (i32 {address} to {lds})")


def cast_to(value: Value, pointer: Type) -> Value:
    return value if value.type == pointer else Value("literal", pointer, f"addrspacecast ({value} to {pointer})")


def array_of(element: Type, items: list[Value]) -> Value:
    return Value("literal", types.array(len(items), element), "[" + ", ".join(map(str, items)) + "]")


def index_steps(element: Type, indices: tuple[Value, ...]) -> tuple[int, list[tuple[Value, int]]]:
    """What a getelementptr adds: a constant number of bytes, and each run-time index with its stride."""
    offset, variable, current = 0, [], element
    for position, index in enumerate(indices):
        number = index.integer
        if position and current.kind == "struct":
            if number is None or not 0 <= number < current.count:
                return offset, [(index, 1)]
            offset, current = offset + current.offsets[number], current.elements[number]
            continue
        if position:
            if not current.elements:
                return offset, [(index, 1)]
            current = current.elements[0]
        if number is None:
            variable.append((index, current.size))
        else:
            # An index is sign-extended, whichever way it was written.
            half = 1 << (index.type.bits - 1)
            offset += ((number + half) % (2 * half) - half) * current.size
    return offset, variable


def base_and_offset(value: Value) -> tuple[Value, int]:
    """Looks through constant casts and constant getelementptrs."""
    offset = 0
    while value.kind == "expression":
        if value.element is not None:
            step, variable = index_steps(value.element, value.operands[1:])
            if variable:
                break
            offset += step
        elif value.name not in ("bitcast", "addrspacecast"):
            break
        value = value.operands[0]
    return value, offset
