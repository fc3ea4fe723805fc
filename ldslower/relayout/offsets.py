"""Says how far into its variable each pointer of one function points."""

from collections.abc import Mapping
from dataclasses import dataclass

from ldslower.analysis.bounds import Bounds, Ranges
from ldslower.analysis.sums import ADDRESS_BITS, Sum, Sums
from ldslower.ir.values import Value, index_steps, local

_SAME_POINTER = ("bitcast", "addrspacecast", "freeze")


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

    def __init__(self, ranges: Ranges, is_at_start: Mapping[str, bool]) -> None:
        """`is_at_start` says of each followed parameter whether its offset is 0."""
        self._facts = ranges.facts
        self._sums = Sums(ranges)
        self._is_at_start = is_at_start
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
        # What one call claims of its argument need not hold at the pointer's other uses.
        pointer = local(pointer.name, pointer.type)
        offset = self._sums.unknown(pointer, Bounds.any(ADDRESS_BITS, -self._facts.alignment(pointer, raised=True)))
        # If a phi or a select can only be in one variable, its offset replaces it.
        roots = {origin.root.spelling: origin.root for origin in self._facts.origins(pointer)}
        if len(roots) == 1 and self._is_start(root := roots.popitem()[1]):
            return Located(root, Sum(), offset)
        return Located(pointer, offset, offset)

    def _is_start(self, pointer: Value) -> bool:
        """Null and poison pass too, since nothing may be accessed through them."""
        return pointer.kind != "local" or self._is_at_start.get(pointer.name, False)
