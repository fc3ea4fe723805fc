"""Proves that the elements of a scatter go to different bytes."""

from dataclasses import dataclass

from ldslower.analysis.facts import MOST_DEPTH, Facts, fold, lowest_bit, signed
from ldslower.ir.operations import Operation
from ldslower.ir.values import Value, constant, index_steps


@dataclass(frozen=True)
class _Spread:
    """How a vector's elements differ. Element i is one unknown number plus `steps[i]`, modulo `2**bits`."""

    steps: tuple[int, ...]
    bits: int
    is_exact: bool = False
    """Are the `steps` the elements themselves? Then the unknown number is 0, and `bits` is the width of the type."""

    def plus(self, other: "_Spread", factor: int = 1) -> "_Spread":
        steps = tuple(left + factor * right for left, right in zip(self.steps, other.steps, strict=True))
        return _Spread(steps, min(self.bits, other.bits))

    def times(self, factor: int, most_bits: int) -> "_Spread":
        gained = lowest_bit(factor).bit_length() - 1 if factor else most_bits
        return _Spread(tuple(step * factor for step in self.steps), min(self.bits + gained, most_bits))


class _Spreads:
    """Works out, for vectors of one width, how the elements of each differ from one another."""

    def __init__(self, facts: Facts, width: int) -> None:
        self._facts = facts
        self._width = width
        self._known: dict[str, _Spread | None] = {}

    def of(self, value: Value, depth: int = 0) -> _Spread | None:
        if value.type.kind != "vector":
            return _Spread((0,) * self._width, value.type.bits)
        if value.type.count != self._width or depth > MOST_DEPTH:
            return None
        if value.kind != "local":
            return self._compute(value, depth + 1)
        if value.name not in self._known:
            self._known[value.name] = None
            self._known[value.name] = self._compute(value, depth + 1)
        return self._known[value.name]

    def _compute(self, vector: Value, depth: int) -> _Spread | None:
        bits, operation = vector.type.elements[0].bits, self._facts.operation(vector)
        if (numbers := self._facts.integers(vector)) is not None:
            return _Spread(tuple(numbers), bits, True)
        if self._facts.splat(vector) is not None:
            return _Spread((0,) * self._width, bits)
        if operation.opcode == "getelementptr":
            return self._address(operation, bits, depth)
        spreads = [spread for operand in operation.operands if (spread := self.of(operand, depth))]
        if len(spreads) != len(operation.operands):
            return None
        if len(spreads) == 1:
            return _cast(operation.opcode, spreads[0], bits)
        return _binary(operation, spreads[0], spreads[1], bits) if len(spreads) == 2 else None

    def _address(self, operation: Operation, bits: int, depth: int) -> _Spread | None:
        indices = []
        for index in operation.operands[1:]:
            # A field of a struct is chosen by a constant, which may be written as a vector.
            numbers = self._facts.integers(index) if index.type.kind == "vector" else None
            same = numbers is not None and len(set(numbers)) == 1
            indices.append(constant(numbers[0], index.type.elements[0]) if numbers and same else index)
        total = self.of(operation.operands[0], depth)
        for index, stride in index_steps(operation.element, tuple(indices))[1]:
            if index.type.kind == "vector":
                spread = self.of(index, depth)
                extended = spread and _cast("sext", spread, bits)
                total = total and extended and total.plus(extended.times(stride, bits))
        return total


def _cast(opcode: str, spread: _Spread, bits: int) -> _Spread | None:
    if opcode not in ("zext", "sext", "trunc", "addrspacecast"):
        return None
    if not spread.is_exact:
        # The narrow sum may have wrapped, so nothing is learnt about the new bits.
        return _Spread(spread.steps, min(spread.bits, bits))
    steps = (step % (1 << spread.bits) if opcode == "zext" else step for step in spread.steps)
    return _Spread(tuple(signed(step, bits) for step in steps), bits, True)


def _binary(operation: Operation, left: _Spread, right: _Spread, bits: int) -> _Spread | None:
    opcode = operation.opcode
    if left.is_exact and right.is_exact:
        pairs = zip(left.steps, right.steps, strict=True)
        steps = tuple(step for pair in pairs if (step := fold(opcode, *pair, bits)) is not None)
        return _Spread(steps, bits, True) if len(steps) == len(left.steps) else None
    if opcode in ("add", "sub") or (opcode == "or" and "disjoint" in operation.flags):
        return left.plus(right, -1 if opcode == "sub" else 1)
    if opcode == "mul" and left.is_exact:
        left, right = right, left
    if not right.is_exact or len(set(right.steps)) != 1:
        return None
    if opcode == "mul":
        return left.times(right.steps[0], bits)
    return left.times(1 << right.steps[0], bits) if opcode == "shl" and 0 <= right.steps[0] < bits else None


def has_distinct_addresses(facts: Facts, pointers: Value, enabled: Value, size: int) -> bool:
    """Do the accesses of `size` bytes through a vector of pointers, under a mask, all name different bytes?"""
    spread = _Spreads(facts, pointers.type.count).of(pointers)
    if spread is None:
        return False
    # A flat address into LDS keeps only its low half.
    circle = 1 << min(spread.bits, 32)
    mask = facts.integers(enabled) or [1] * pointers.type.count
    starts = sorted(step % circle for step, bit in zip(spread.steps, mask, strict=True) if bit)
    following = [*starts[1:], *(start + circle for start in starts[:1])]
    return all(end - start >= size for start, end in zip(starts, following, strict=True))
