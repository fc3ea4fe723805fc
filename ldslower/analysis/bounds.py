"""The range and the possible bits of one function's integers. What it gives is certain, unless the value is poison."""

from dataclasses import dataclass
from functools import reduce

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.target import MOST_WORK_ITEMS, Shape
from ldslower.analysis.facts import Facts, lowest_bit, signed
from ldslower.ir.operations import Operation
from ldslower.ir.values import Value

_MOST_DEPTH = 40
_NEGATED = {"eq": "ne", "uge": "ult", "sge": "slt", "ugt": "ule", "sgt": "sle"}


@dataclass(frozen=True)
class Bounds:
    """What is known of a number that is read as signed: its range, with both ends included, and its bits."""

    low: int
    high: int
    ones: int = -1
    """The bits that may be set. As in Python's integers, a negative mask has all its high bits set."""

    @staticmethod
    def of(low: int, high: int, ones: int = -1) -> "Bounds":
        """Tightens the range by the bits, and the bits by the range."""
        if low >= 0:
            ones &= (1 << high.bit_length()) - 1
        return Bounds(max(low, 0), min(high, ones), ones) if ones >= 0 else Bounds(low, high, ones)

    @staticmethod
    def exactly(number: int) -> "Bounds":
        return Bounds(number, number, number)

    @staticmethod
    def any(bits: int, ones: int = -1) -> "Bounds":
        return Bounds.of(-(1 << bits - 1), (1 << bits - 1) - 1, signed(ones, bits))

    def fits(self, bits: int) -> bool:
        return -(1 << bits - 1) <= self.low and self.high < 1 << bits - 1

    def wrapped(self, bits: int) -> "Bounds":
        return self if self.fits(bits) else Bounds.any(bits, self.ones)

    def unsigned(self, bits: int) -> "Bounds":
        """The bounds of the same bits when they are read as unsigned."""
        return self if self.low >= 0 else Bounds.of(0, (1 << bits) - 1, self.ones)

    def plus(self, other: "Bounds") -> "Bounds":
        return Bounds.of(self.low + other.low, self.high + other.high, _ones_of_sum(self.ones, other.ones))

    def times(self, factor: int) -> "Bounds":
        ones = -lowest_bit(self.ones * factor) if factor < 0 else 0
        for shift in range(max(factor, 0).bit_length()):
            if factor >> shift & 1:
                ones = _ones_of_sum(ones, self.ones << shift)
        low, high = sorted((self.low * factor, self.high * factor))
        return Bounds.of(low, high, ones)

    def shifted_right(self, shift: int) -> "Bounds":
        return Bounds.of(self.low >> shift, self.high >> shift, self.ones >> shift)

    def joined(self, other: "Bounds") -> "Bounds":
        return Bounds.of(min(self.low, other.low), max(self.high, other.high), self.ones | other.ones)


def _ones_of_sum(left: int, right: int) -> int:
    """The bits that may be set in a sum. The carries reach furthest when all possible bits of both sides are set."""
    return (left + right) | left | right


class Ranges:
    """Finds the bounds of one function's integers."""

    def __init__(self, facts: Facts, shape: Shape | None) -> None:
        """`shape` bounds the work-item ids, if the function is a kernel."""
        self.facts = facts
        self._shape = shape
        self._known: dict[str, Bounds] = {}

    def of(self, value: Value, depth: int = 0) -> Bounds:
        """`value` must be a scalar integer."""
        bits = value.type.bits
        if (number := self.facts.constant(value)) is not None:
            return Bounds.exactly(number)
        if value.kind != "local" or depth > _MOST_DEPTH:
            return Bounds.any(bits)
        if value.name not in self._known:
            operation = self.facts.operation(value)
            # Within a cycle, only the alignment is known.
            self._known[value.name] = Bounds.any(
                bits, -self.facts.alignment(value) if operation.opcode == "phi" else -1
            )
            found = self._computed(operation, bits, depth + 1)
            if found is not None:
                found = found.wrapped(bits)
                self._known[value.name] = Bounds.of(found.low, found.high, found.ones & self._known[value.name].ones)
        return self._known[value.name]

    def _computed(self, operation: Operation, bits: int, depth: int) -> Bounds | None:
        """The result may exceed the type, and is then still to be wrapped."""
        opcode = operation.opcode
        if opcode in ("call", "load"):
            return self._declared(operation, bits)
        if opcode == "phi" and (counted := self._of_counter(operation, bits, depth)):
            return counted
        operands = operation.operands[opcode == "select" :]
        if not operands or any(operand.type.kind != "integer" for operand in operands):
            return None
        first, *others = (self.of(operand, depth) for operand in operands)
        if opcode in ("phi", "select"):
            return reduce(Bounds.joined, others, first)
        if opcode in ("sext", "trunc"):
            return first
        if opcode == "zext":
            return first.unsigned(operands[0].type.bits)
        return _binary(opcode, first, others[0], bits) if len(others) == 1 else None

    def _of_counter(self, phi: Operation, bits: int, depth: int) -> Bounds | None:
        """The bounds of a loop counter: a phi that counts up by a constant, and is tested before the loop repeats."""
        assert phi.instruction is not None
        for back in (0, 1) if len(phi.operands) == 2 else ():
            following = phi.operands[back]
            addition = self.facts.operation(following)
            if addition.opcode != "add" or addition.operands[0].spelling != f"%{phi.instruction.name}":
                continue
            step = self.facts.constant(addition.operands[1]) or 0
            predicate, operands = self._test_on_edge(phi.instruction.parts.labels[back].name, phi.instruction.block)
            lags = {following.spelling: 0, addition.operands[0].spelling: step}
            if step <= 0 or not operands or (lag := lags.get(operands[0].spelling)) is None:
                continue
            start, limit = self.of(phi.operands[1 - back], depth), self.of(operands[1], depth)
            if (most := _most_tested(predicate, start.plus(Bounds.exactly(step - lag)), step, limit)) is not None:
                high = max(start.high, most + lag)
                # By induction nothing is negative or wraps, so signed and unsigned tests agree.
                if start.low >= 0 and limit.low >= 0 and Bounds.exactly(high + step).fits(bits):
                    return Bounds.of(start.low, high)
        return None

    def _test_on_edge(self, source: str, target: str) -> tuple[str, tuple[Value, ...]]:
        """The predicate and the operands of a comparison that holds on this edge; empty if none is known."""
        branch = self.facts.body.blocks[source].instructions[-1]
        labels = [label.name for label in branch.parts.labels]
        if branch.opcode != "br" or len(set(labels)) != 2:
            return "", ()
        test = self.facts.operation(branch.operands[0])
        if test.opcode != "icmp":
            return "", ()
        return test.flags[-1] if labels[0] == target else _NEGATED.get(test.flags[-1], ""), test.operands

    def _declared(self, operation: Operation, bits: int) -> Bounds | None:
        assert operation.instruction is not None
        found = Bounds.any(bits)
        match self.facts.module.metadata.integers(operation.instruction.attachment("range")):
            case [low, end] if 0 <= low < end < 1 << bits - 1:
                found = Bounds.of(low, end - 1)
        if operation.callee not in intrinsics.WORK_ITEM_IDS:
            return found
        count = MOST_WORK_ITEMS
        if self._shape is not None:
            axis = intrinsics.WORK_ITEM_IDS.index(operation.callee)
            count = self._shape.sizes[axis] if self._shape.sizes else self._shape.most_items
        return Bounds.of(0, min(found.high, count - 1))


def _most_tested(predicate: str, first: Bounds, step: int, limit: Bounds) -> int | None:
    """The greatest of `first`, `first + step` and so on that passes the test, before one fails it."""
    if predicate in ("ult", "slt", "ule", "sle"):
        return limit.high - predicate.endswith("t")
    is_met = first.low == first.high <= limit.low == limit.high and (limit.low - first.low) % step == 0
    return limit.low - step if predicate == "ne" and is_met else None


def _binary(opcode: str, left: Bounds, right: Bounds, bits: int) -> Bounds | None:
    if opcode in ("add", "sub"):
        return left.plus(right.times(-1) if opcode == "sub" else right)
    if opcode in ("and", "or", "xor"):
        return Bounds.any(bits, left.ones & right.ones if opcode == "and" else left.ones | right.ones)
    if right.low != right.high:
        return None
    number = right.low
    if opcode == "mul":
        return left.times(number)
    if opcode in ("shl", "lshr", "ashr") and 0 <= number < bits:
        shifted = left.unsigned(bits) if opcode == "lshr" else left
        return left.times(1 << number) if opcode == "shl" else shifted.shifted_right(number)
    if number > 0 and (opcode in ("udiv", "urem") or (opcode in ("sdiv", "srem") and left.low >= 0)):
        left = left.unsigned(bits)
        is_quotient = opcode.endswith("div")
        return Bounds.of(left.low // number, left.high // number) if is_quotient else Bounds.of(0, number - 1)
    return None
