"""Writes one function's integers as a constant plus multiples of values that are not taken apart any further."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ldslower.analysis.bounds import Bounds, Ranges
from ldslower.ir.operations import Operation
from ldslower.ir.values import Value

ADDRESS_BITS = 32
_MOST_DEPTH = 40
_MOST_TERMS = 6


@dataclass(frozen=True, order=True)
class Unknown:
    """A run-time value, read as signed. If it is a pointer, it stands for the offset into its variable."""

    rank: int
    """Those that are defined earlier in the text come first, so that partial sums can leave loops."""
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
        """Of the sum, which is the number only if `is_exact`."""
        return bounds_of(self.terms).plus(Bounds.exactly(self.constant))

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
        """As the result of an operation on so many bits."""
        return self if not self.is_exact or cannot_wrap or self.bounds.fits(bits) else replace(self, is_exact=False)


class Sums:
    """Answers for one function. A sum says nothing of a value that is poison."""

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._facts = ranges.facts
        self._known: dict[str, Sum] = {}

    def of(self, value: Value, depth: int = 0) -> Sum:
        """For a scalar integer."""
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
