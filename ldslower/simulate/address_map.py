"""Gives every global of a module an address, and every constant a value.

The addresses are far apart, so that a pointer still says what it points into after it has been through an integer or
through memory. The upper half of a 64-bit pointer is the number of its buffer, and the upper bits of an LDS pointer are
the number of its region. Moving a whole access by a multiple of 4 bytes changes none of its bank conflicts.
"""

import struct
from bisect import bisect_right

from ldslower.ir import types
from ldslower.ir.entities import Function, Variable
from ldslower.ir.lexer import unquote
from ldslower.ir.module import Module
from ldslower.ir.values import Value
from ldslower.simulate.arithmetic import operation
from ldslower.simulate.events import Region
from ldslower.simulate.lanes import NOT_COMPUTED, Lanes, composite, ones

ADDRESSED, DYNAMIC, FIRST_PARAMETER = 0, 1, 2
"""The numbers of the regions that are not variables."""
MOST_PARAMETERS = 60
FIRST_GLOBAL = 0x100000
_ZERO = Lanes(0)


class AddressMap:
    """The addresses and constants of one module, shared by all its kernels."""

    def __init__(self, module: Module) -> None:
        self._module = module
        variables = [variable for variable in module.variables.values() if variable.is_lds]
        numbered = dict(enumerate(variables, FIRST_PARAMETER + MOST_PARAMETERS))
        self._variables, self._regions = numbered, dict[int, Region]()
        self.region_bits = min(24, 31 - (FIRST_PARAMETER + MOST_PARAMETERS + len(variables)).bit_length())
        self.globals: dict[int, Variable | Function] = dict(
            enumerate([*module.variables.values(), *module.functions.values()], FIRST_GLOBAL)
        )
        self._numbers = {found.name: number for listed in (self.globals, numbered) for number, found in listed.items()}
        self._constants: dict[Value, Lanes] = {}

    def region(self, number: int) -> Region | None:
        """That of the LDS variable with this number."""
        if number not in self._regions and (variable := self._variables.get(number)):
            size = variable.tail.type.size if variable.is_definition else None
            self._regions[number] = Region(variable.name, size, variable)
        return self._regions.get(number)

    def constant(self, value: Value) -> Lanes:
        if value not in self._constants:
            # This entry ends the recursion if an alias refers to itself.
            self._constants[value] = NOT_COMPUTED
            self._constants[value] = self._evaluate(value)
        return self._constants[value]

    def _evaluate(self, value: Value) -> Lanes:
        if (number := value.integer) is not None:
            return Lanes(number & ones(value.type.bits))
        if value.kind == "global":
            return self._address(value.name)
        operands = [self.constant(operand) for operand in value.operands]
        if value.kind == "aggregate":
            return composite(operands)
        if value.kind == "expression" and value.name == "splat":
            return operands[0]
        if value.kind == "expression" and (value.attributes or value.name not in ("icmp", "fcmp")):
            return operation(value.name, value.operands, value.element or value.type, value.attributes)(*operands)
        if value.is_null or value.is_undefined:
            return _ZERO
        return _float(value) if value.type.kind == "float" else NOT_COMPUTED

    def _address(self, name: str) -> Lanes:
        variable = self._module.variables.get(name)
        if name not in self._numbers:
            return NOT_COMPUTED
        if variable is not None and variable.is_alias and variable.tail.initializer:
            return self.constant(variable.tail.initializer)
        if variable is None or not variable.is_lds:
            return Lanes(self._numbers[name] << 32)
        if variable.address is not None:
            return Lanes(variable.address & ones(32))
        return Lanes((self._numbers[name] if variable.tail.type.size else DYNAMIC) << self.region_bits)

    def read(self, address: int, size: int) -> Lanes | None:
        """The scalar at an address in a constant with an initializer, such as a lowered module's table."""
        variable, offset = self.globals.get(address >> 32), address & ones(32)
        if not isinstance(variable, Variable) or not variable.is_constant or variable.tail.initializer is None:
            return None
        value = variable.tail.initializer
        if offset + size > value.type.size:
            return None
        while value.kind == "aggregate" and value.operands:
            if value.type.kind == "struct":
                index = bisect_right(value.type.offsets, offset) - 1
                offset -= value.type.offsets[index]
            else:
                index, offset = divmod(offset, max(value.type.elements[0].size, 1))
            value = value.operands[min(index, len(value.operands) - 1)]
        if value.name.startswith('c"'):
            text = unquote(value.name[1:]).encode("utf-8", "surrogateescape")
            return Lanes(int.from_bytes(text[offset : offset + size], "little"))
        if not value.is_null and offset + size > value.type.store_size:
            return None
        found = self.constant(value)
        return Lanes(found.bits >> 8 * min(offset, 8) & ones(8 * size), found.depends)


def _float(value: Value) -> Lanes:
    """LLVM spells `half` and `bfloat` by their bits, and the others as a double."""
    spelling = value.name
    try:
        if spelling.startswith(("0xH", "0xR", "f0x")):
            return Lanes(int(spelling[3:], 16) & ones(value.type.bits))
        is_bits = spelling.startswith("0x")
        number = struct.unpack("<d", int(spelling, 16).to_bytes(8, "little"))[0] if is_bits else float(spelling)
        layout = {types.floating("half"): "<e", types.floating("float"): "<f"}.get(value.type, "<d")
        return Lanes(int.from_bytes(struct.pack(layout, number), "little") & ones(value.type.bits))
    except (ValueError, OverflowError):
        return NOT_COMPUTED
