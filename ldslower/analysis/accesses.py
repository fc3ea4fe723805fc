"""Finds the accesses to given variables quickly, by parsing only the lines that mention LDS.

Only getelementptrs and casts are followed, so some accesses are missed. That is good enough for adding hints. A pass
that must see them all uses `pointers` and `offsets`, which need the whole body.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ldslower.analysis.facts import lowest_bit
from ldslower.analysis.instructions import filled_address
from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.types import Type
from ldslower.ir.values import Value, index_steps

_DERIVING = ("getelementptr", "addrspacecast", "bitcast")


class Offset(NamedTuple):
    """An address inside a variable."""

    variable: str
    bits: int = 0
    """A number whose lowest set bit divides the offset. It is 0 if the offset is."""
    is_computed: bool = False
    """Does it depend on a run-time value?"""
    steps: int = 0
    """How many getelementptrs and casts lead to it."""

    def align(self, of_variable: int) -> int:
        return lowest_bit(self.bits | of_variable)

    def stepped(self, bits: int = 0, is_computed: bool = False) -> "Offset":
        return Offset(self.variable, self.bits | bits, self.is_computed or is_computed, self.steps + 1)


class VariableAccess(NamedTuple):
    """A load, a store, an atomic or a direct-to-LDS load."""

    instruction: Instruction
    offset: Offset

    @property
    def claimed_align(self) -> int:
        return self.instruction.access_align if self.instruction.opcode in ACCESSES else 1


def accesses_to(
    bodies: Bodies, function: Function, variables: Collection[str], matters: Callable[[Offset, int], bool]
) -> Iterator[VariableAccess]:
    """The accesses in the order of the text.

    `matters` is asked about each use of an address, with the alignment that the use claims, or 0 if it claims none.
    Where it says no, the instruction need not be parsed, and may be left out.
    """
    known = {f"@{name}": Offset(name) for name in variables}

    def is_wanted(name: str, claimed: int) -> bool:
        return name in known and matters(known[name], claimed)

    for instruction in bodies.lds_instructions(function, is_wanted):
        if instruction.opcode in _DERIVING:
            if instruction.name and (offset := _of_result(instruction, known)):
                known[f"%{instruction.name}"] = offset
        elif (pointer := filled_address(instruction) or instruction.pointer) and (offset := _of_value(pointer, known)):
            yield VariableAccess(instruction, offset)


def _of_result(instruction: Instruction, known: dict[str, Offset]) -> Offset | None:
    if not instruction.parts.understood:
        return None
    element = instruction.parts.type if instruction.opcode == "getelementptr" else None
    return _derived(instruction.operands, element, known)


def _of_value(value: Value, known: dict[str, Offset]) -> Offset | None:
    if value.kind == "expression" and value.name in _DERIVING:
        return _derived(value.operands, value.element, known)
    return known.get(value.spelling) if value.kind in ("global", "local") else None


def _derived(operands: tuple[Value, ...], element: Type | None, known: dict[str, Offset]) -> Offset | None:
    base = _of_value(operands[0], known)
    if base is None or element is None:
        return base and base.stepped()
    bits, computed = index_steps(element, operands[1:])
    for _, stride in computed:
        bits |= stride
    return base.stepped(bits | (not element.sized), bool(computed))
