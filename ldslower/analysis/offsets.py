"""Says how far into its variable each pointer of a function points.

An offset is a `Sum`: a constant, plus multiples of run-time values that cannot be taken apart any further.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.analysis.bounds import Bounds, Ranges
from ldslower.analysis.facts import alignment_of, lowest_bit
from ldslower.caching import cached_property
from ldslower.ir.operations import Operation
from ldslower.ir.values import Value, index_steps, local

ADDRESS_BITS = 32
AT_START = 0
"""Stands in for the alignment of an offset that is known to be 0."""
_STEPS = ("getelementptr", "bitcast", "addrspacecast", "freeze")
"""The opcodes that derive a pointer from their first operand."""
_MOST_DEPTH = 40
_MOST_TERMS = 6


@dataclass(frozen=True, order=True)
class Unknown:
    """A run-time value, read as signed. If it is a pointer, it stands for the offset into its variable."""

    rank: int
    """Where the function defines it. Terms are added in this order, so that llc can hoist the first ones from loops."""
    spelling: str
    value: Value = field(compare=False)
    bounds: Bounds = field(compare=False)


Terms = tuple[tuple[Unknown, int], ...]
"""Each unknown with its factor, in order."""


def bounds_of(terms: Terms) -> Bounds:
    total = Bounds.exactly(0)
    for unknown, factor in terms:
        total = total.plus(unknown.bounds.times(factor))
    return total


@dataclass(frozen=True)
class Sum:
    """A number that has the same low 32 bits as the sum of `terms` and `constant`."""

    terms: Terms = ()
    constant: int = 0
    is_exact: bool = True
    """Is the number, read as signed, that very sum? Then nothing has wrapped around."""

    @cached_property
    def bounds(self) -> Bounds:
        """The bounds of the sum. They bound the number itself only if `is_exact`."""
        return bounds_of(self.terms).plus(Bounds.exactly(self.constant))

    @cached_property
    def alignment(self) -> int:
        """The power of two that is proved to divide it, up to the width of the widest access."""
        return alignment_of(bounds_of(self.terms).ones | self.constant)

    def plus(self, other: "Sum") -> "Sum":
        factors = dict(self.terms)
        for unknown, factor in other.terms:
            factors[unknown] = factors.get(unknown, 0) + factor
        terms = tuple(sorted(term for term in factors.items() if term[1]))
        return Sum(terms, self.constant + other.constant, self.is_exact and other.is_exact)

    def times(self, factor: int) -> "Sum":
        terms = tuple((unknown, own * factor) for unknown, own in self.terms if factor)
        return Sum(terms, self.constant * factor, self.is_exact)

    def held_in(self, bits: int, cannot_wrap: bool = False) -> "Sum":
        """The same sum as the result of an operation on so many bits. It is no longer exact if that might wrap."""
        return self if not self.is_exact or cannot_wrap or self.bounds.fits(bits) else replace(self, is_exact=False)


class _Sums:
    """Writes the integers of one function as sums. A sum says nothing about a value that is poison."""

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._facts = ranges.facts
        self._known: dict[str, Sum] = {}

    def of(self, value: Value, depth: int = 0) -> Sum:
        """`value` must be a scalar integer."""
        bounds = self._ranges.of(value)
        if bounds.low == bounds.high:
            return Sum(constant=bounds.low)
        if value.kind != "local" or depth > _MOST_DEPTH:
            return self.unknown(value, bounds)
        if value.name not in self._known:
            self._known[value.name] = self.unknown(value, bounds)
            found = self._taken_apart(self._facts.operation(value), value.type.bits, depth + 1)
            # A narrow number that has wrapped does not even have the low 32 bits of its sum.
            if found and len(found.terms) <= _MOST_TERMS and (found.is_exact or value.type.bits >= ADDRESS_BITS):
                self._known[value.name] = found
        return self._known[value.name]

    def unknown(self, value: Value, bounds: Bounds) -> Sum:
        instruction = self._facts.operation(value).instruction
        return Sum(((Unknown(instruction.index if instruction else -1, value.spelling, value, bounds), 1),))

    def _taken_apart(self, operation: Operation, bits: int, depth: int) -> Sum | None:
        opcode, operands = operation.opcode, operation.operands
        if opcode in ("sext", "trunc"):
            return self.of(operands[0], depth).held_in(bits)
        if opcode == "zext":
            inner = self.of(operands[0], depth)
            if "nneg" in operation.flags or self._ranges.of(operands[0]).low >= 0:
                return inner
            return replace(inner, is_exact=False) if operands[0].type.bits >= ADDRESS_BITS else None
        if opcode not in ("add", "sub", "or", "mul", "shl"):
            return None
        left, right = (self.of(operand, depth) for operand in operands)
        if opcode == "or":
            shared = self._ranges.of(operands[0]).ones & self._ranges.of(operands[1]).ones
            return left.plus(right) if "disjoint" in operation.flags or not shared else None
        found = _arithmetic(opcode, left, right, bits)
        return found and found.held_in(bits, "nsw" in operation.flags)


def _arithmetic(opcode: str, left: Sum, right: Sum, bits: int) -> Sum | None:
    if opcode in ("add", "sub"):
        return left.plus(right.times(-1) if opcode == "sub" else right)
    if opcode == "mul" and not left.terms:
        left, right = right, left
    if right.terms or not right.is_exact:
        return None
    if opcode == "mul":
        return left.times(right.constant)
    return left.times(1 << right.constant) if 0 <= right.constant < bits else None


@dataclass(frozen=True)
class Located:
    """A pointer's offset into its variable, with an `anchor`: the pointer from which it is derived."""

    anchor: Value
    anchor_offset: Sum
    offset: Sum


class PointerOffsets:
    """Answers for one function. Ask only about pointers that are known to be derived from LDS variables.

    The offset of a phi, a select or a parameter is an `Unknown`. A pass that needs it at run time must compute it.
    """

    def __init__(self, ranges: Ranges, entries: Mapping[str, int]) -> None:
        """For each parameter that points into a variable, `entries` has its offset's alignment or `AT_START`."""
        self._facts = ranges.facts
        self._sums = _Sums(ranges)
        self._entries = entries
        self._known: dict[str, Located] = {}

    def of(self, pointer: Value) -> Located:
        # Unrolled code has chains too long for recursion. Only unreachable code has a chain that is a cycle.
        chain: list[Value] = []
        seen = set()
        while (found := self._known.get(pointer.spelling)) is None:
            operation = self._facts.operation(pointer)
            if operation.opcode not in _STEPS or pointer.spelling in seen:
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
        # If a phi or a select can point into only one variable, the start of that variable is the anchor.
        roots = {origin.root.spelling: origin.root for origin in self._facts.origins(pointer)}
        if len(roots) == 1 and self._is_start(root := roots.popitem()[1]):
            return Located(root, Sum(), offset)
        return Located(pointer, offset, offset)

    def _alignment(self, pointer: Value) -> int:
        """The alignment of the offset of a phi, a select or a parameter: the least of any step that leads to it.

        `Facts.alignment` would believe an `align` on a parameter, which a cast in the source can make false.
        """
        bits, seen, pending = WIDEST_ACCESS, set[str](), [pointer]
        while pending:
            if (value := pending.pop()).spelling in seen:
                continue
            seen.add(value.spelling)
            operation = self._facts.operation(value)
            if operation.opcode in _STEPS:
                bits |= self._stepped(Sum(), value).alignment
                pending.append(operation.operands[0])
            elif operation.passed_on:
                pending += operation.passed_on
            elif value.kind == "local":
                bits |= self._entries.get(value.name, 1)
        return lowest_bit(bits)

    def _is_start(self, pointer: Value) -> bool:
        """Does it point at the start of its variable? Null and poison count, as nothing is accessed through them."""
        return pointer.kind != "local" or self._entries.get(pointer.name) == AT_START
