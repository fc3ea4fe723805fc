"""Says how far into its variable each pointer of one function points."""

from collections.abc import Mapping
from dataclasses import dataclass

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.analysis.bounds import Bounds, Ranges, lowest_bit
from ldslower.analysis.sums import ADDRESS_BITS, Sum, Sums, bounds_of
from ldslower.ir.values import Value, index_steps, local

_SAME_POINTER = ("bitcast", "addrspacecast", "freeze")
AT_START = 0
"""Stands for the alignment of an offset that is 0."""


def alignment_of(offset: Sum) -> int:
    """What its known bits prove, up to that of the widest access."""
    return lowest_bit(bounds_of(offset.terms).ones | offset.constant | WIDEST_ACCESS)


@dataclass(frozen=True)
class Located:
    """A pointer, as another one and their offsets into the variable that they share."""

    anchor: Value
    anchor_offset: Sum
    offset: Sum


class PointerOffsets:
    """For the pointers that `sight` has followed.

    The offset of a phi, a select or a parameter is an unknown, for which the rewrite adds an integer beside it.
    """

    def __init__(self, ranges: Ranges, entries: Mapping[str, int]) -> None:
        """`entries` has the alignment that the caller proves of each followed parameter's offset, or `AT_START`."""
        self._facts = ranges.facts
        self._sums = Sums(ranges)
        self._entries = entries
        self._known: dict[str, Located] = {}

    def of(self, pointer: Value) -> Located:
        # Unrolled code has chains too long for recursion. Only unreachable code has a chain that is a cycle.
        chain: list[Value] = []
        seen = set()
        while (found := self._known.get(pointer.spelling)) is None:
            operation = self._facts.operation(pointer)
            if operation.opcode not in ("getelementptr", *_SAME_POINTER) or pointer.spelling in seen:
                found = self._known[pointer.spelling] = self._anchored(pointer)
                break
            seen.add(pointer.spelling)
            chain.append(pointer)
            pointer = operation.operands[0]
        for derived in reversed(chain):
            found = Located(found.anchor, found.anchor_offset, self._stepped(found.offset, derived))
            self._known[derived.spelling] = found
        return found

    def _stepped(self, offset: Sum, derived: Value) -> Sum:
        operation = self._facts.operation(derived)
        if operation.opcode != "getelementptr":
            return offset
        constant, indices = index_steps(operation.element, operation.operands[1:])
        offset = offset.plus(Sum(constant=constant))
        for index, stride in indices:
            offset = offset.plus(self._sums.of(index).times(stride))
        return offset.held_in(ADDRESS_BITS, "inbounds" in operation.flags)

    def _anchored(self, pointer: Value) -> Located:
        if self._is_start(pointer):
            return Located(pointer, Sum(), Sum())
        pointer = local(pointer.name, pointer.type)
        offset = self._sums.unknown(pointer, Bounds.any(ADDRESS_BITS, -self._alignment(pointer)))
        # If a phi or a select can only be in one variable, its offset replaces it.
        roots = {origin.root.spelling: origin.root for origin in self._facts.origins(pointer)}
        if len(roots) == 1 and self._is_start(root := roots.popitem()[1]):
            return Located(root, Sum(), offset)
        return Located(pointer, offset, offset)

    def _alignment(self, pointer: Value) -> int:
        """Of a phi, a select or a parameter. Its offset is a sum of the steps that lead to it, so it has what all have.

        `Facts.alignment` would believe an `align` on a parameter, which a cast in the source can make false.
        """
        bits, seen, pending = WIDEST_ACCESS, set[str](), [pointer]
        while pending:
            if (value := pending.pop()).spelling in seen:
                continue
            seen.add(value.spelling)
            operation = self._facts.operation(value)
            if operation.opcode in ("getelementptr", *_SAME_POINTER):
                bits |= alignment_of(self._stepped(Sum(), value))
                pending.append(operation.operands[0])
            elif operation.opcode in ("phi", "select"):
                pending += operation.operands[operation.opcode == "select" :]
            elif value.kind == "local":
                bits |= self._entries.get(value.name, 1)
        return lowest_bit(bits)

    def _is_start(self, pointer: Value) -> bool:
        """Null and poison pass too, since nothing may be accessed through them."""
        return pointer.kind != "local" or self._entries.get(pointer.name) == AT_START
