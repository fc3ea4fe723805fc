"""What one function's values are known to be: constants, alignments, and the objects that pointers point into."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.entities import Variable
from ldslower.ir.module import Module
from ldslower.ir.operations import Operation, claimed_alignment, operation_of
from ldslower.ir.values import Value, constant, index_steps, poison, zero

WIDEST = WIDEST_ACCESS
"""The bytes of the widest access. No greater alignment matters here."""
MOST_DEPTH = 100

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_SHIFTS = {"shl": operator.lshift, "lshr": operator.rshift}
_DIVISIONS = {"udiv": operator.floordiv, "urem": operator.mod}
_SAME_LOW_BITS = ("zext", "sext", "trunc", "addrspacecast")


def signed(number: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def lowest_bit(number: int) -> int:
    return number & -number


def alignment_of(number: int) -> int:
    """The largest power of two that divides it, up to `WIDEST`."""
    return lowest_bit(number | WIDEST)


def fold(opcode: str, left: int, right: int, bits: int) -> int | None:
    left, right = left % (1 << bits), right % (1 << bits)
    if opcode in _ARITHMETIC:
        return signed(_ARITHMETIC[opcode](left, right), bits)
    if opcode in _SHIFTS and right < bits:
        return signed(_SHIFTS[opcode](left, right), bits)
    return signed(_DIVISIONS[opcode](left, right), bits) if opcode in _DIVISIONS and right else None


@dataclass(frozen=True)
class Origin:
    """A value that a pointer may be derived from, and that is not itself derived from another."""

    root: Value
    space: int | None
    """The address space behind any casts to flat."""


class Facts:
    """Answers for one function. Every answer is certain, so an unknown value has no constant, and alignment 1."""

    def __init__(self, module: Module, body: Body, raisable: Callable[[Variable], int]) -> None:
        """`raisable` gives the alignment that a variable may be raised to."""
        self.module = module
        self.body = body
        self.parameters = {parameter.name: parameter for parameter in body.function.parameters}
        self._raisable = raisable
        self._constants: dict[str, int | None] = {}
        self._alignments: dict[bool, dict[str, int]] = {False: {}, True: {}}

    def operation(self, value: Value) -> Operation:
        return operation_of(self.body, value)

    def resolve(self, value: Value) -> Value:
        """Looks through fields that are put into a struct and taken out again, as in MLIR's memref descriptors."""
        for _ in range(MOST_DEPTH):
            taken = self.operation(value)
            if taken.opcode != "extractvalue" or taken.instruction is None:
                break
            field = self._field(taken.operands[0], taken.instruction.parts.indices)
            if field is None:
                break
            value = field
        return value

    def _field(self, aggregate: Value, path: tuple[int, ...]) -> Value | None:
        for _ in range(MOST_DEPTH):
            if not path:
                return aggregate
            step = self.operation(aggregate)
            where = step.instruction.parts.indices if step.instruction else ()
            if aggregate.kind == "aggregate" and path[0] < len(aggregate.operands):
                aggregate, path = aggregate.operands[path[0]], path[1:]
            elif step.opcode == "extractvalue":
                aggregate, path = step.operands[0], where + path
            elif step.opcode != "insertvalue" or (len(where) > len(path) and where[: len(path)] == path):
                return None
            elif path[: len(where)] == where:
                aggregate, path = step.operands[1], path[len(where) :]
            else:
                aggregate = step.operands[0]
        return None

    def constant(self, value: Value, depth: int = 0) -> int | None:
        """An integer's value, read as signed."""
        value = self.resolve(value)
        if value.type.kind != "integer" or depth > MOST_DEPTH:
            return None
        if value.integer is not None:
            return signed(value.integer, value.type.bits)
        if value.kind != "local":
            return self._evaluate(value, depth + 1)
        if value.name not in self._constants:
            self._constants[value.name] = None
            self._constants[value.name] = self._evaluate(value, depth + 1)
        return self._constants[value.name]

    def _evaluate(self, value: Value, depth: int) -> int | None:
        operation, bits = self.operation(value), value.type.bits
        if operation.opcode == "ptrtoint":
            # The size of a type, written as the address of element one.
            address = self.operation(operation.operands[0])
            if address.opcode != "getelementptr" or not address.operands[0].is_null or address.operands[0].type.space:
                return None
            offset, variable = index_steps(address.element, address.operands[1:])
            return None if variable else signed(offset, bits)
        if operation.opcode not in (*_ARITHMETIC, *_SHIFTS, *_DIVISIONS, "zext", "sext", "trunc"):
            return None
        numbers = [number for operand in operation.operands if (number := self.constant(operand, depth)) is not None]
        if len(numbers) < len(operation.operands):
            return None
        if len(numbers) == 2:
            return fold(operation.opcode, numbers[0], numbers[1], bits)
        narrow = 1 << operation.operands[0].type.bits
        return signed(numbers[0] % narrow if operation.opcode == "zext" else numbers[0], bits)

    def splat(self, vector: Value) -> Value | None:
        """The scalar that every element of a vector is."""
        element, operation = vector.type.elements[0], self.operation(vector)
        if vector.is_null:
            return constant(0, element) if element.kind == "integer" else zero(element)
        if vector.is_undefined:
            return poison(element) if vector.name == "poison" else zero(element)
        if vector.kind == "aggregate":
            return vector.operands[0] if len({item.spelling for item in vector.operands}) == 1 else None
        if operation.opcode == "splat":
            return operation.operands[0]
        if operation.opcode == "shufflevector":
            mask, first = operation.operands[2], self.operation(operation.operands[0])
            repeats_first = mask.is_null or (mask.operands and all(item.integer == 0 for item in mask.operands))
            if repeats_first and first.opcode == "insertelement" and first.operands[2].integer == 0:
                return first.operands[1]
        return None

    def integers(self, vector: Value) -> list[int] | None:
        """The elements of a constant vector of integers, read as signed."""
        repeated = self.splat(vector)
        if repeated is not None:
            number = self.constant(repeated)
            return None if number is None else [number] * vector.type.count
        if _is_step_vector(self.operation(vector)):
            return [signed(index, vector.type.elements[0].bits) for index in range(vector.type.count)]
        items = vector.operands if vector.kind == "aggregate" else ()
        numbers = [number for item in items if (number := self.constant(item)) is not None]
        return numbers if len(numbers) == vector.type.count else None

    def alignment(self, value: Value, raised: bool = False) -> int:
        """A power of two that divides a pointer or an integer, or every element of a vector of them.

        With `raised`, variables count with the alignment that they may be given. Every value starts out as aligned
        as can be and is lowered until nothing changes, so that an induction variable keeps what its step allows.
        """
        known: dict[str, int] = {}
        seen: list[Value] = []
        settled = self._alignments[raised]

        def look_up(operand: Value) -> int:
            operand = self.resolve(operand)
            if operand.kind != "local":
                return self._alignment(operand, look_up, raised)
            if operand.name in settled:
                return settled[operand.name]
            if operand.name not in known:
                known[operand.name] = WIDEST
                seen.append(operand)
            return known[operand.name]

        look_up(value)
        changed = True
        while changed:
            changed = False
            for local in seen:
                lower = self._alignment(local, look_up, raised)
                if lower < known[local.name]:
                    known[local.name], changed = lower, True
        settled.update(known)
        return max(look_up(value), min(claimed_alignment(value) or 1, WIDEST))

    def _alignment(self, value: Value, look_up: Callable[[Value], int], raised: bool) -> int:
        if value.kind == "global":
            return self._variable_alignment(value.name, raised)
        if value.kind == "local" and value.name in self.parameters:
            return min(claimed_alignment(self.parameters[value.name]) or 1, WIDEST)
        if (number := self.constant(value)) is not None:
            return alignment_of(number)
        if value.type.kind == "vector" and (repeated := self.splat(value)) is not None:
            return look_up(repeated)
        if value.kind == "aggregate":
            return min(map(look_up, value.operands), default=1)
        operation = self.operation(value)
        opcode, operands = operation.opcode, operation.operands
        if operation.callee == intrinsics.DYNAMIC_MARKER and len(operands) == 1:
            return alignment_of(self.constant(operands[0]) or 1)
        if opcode == "getelementptr":
            offset, variable = index_steps(operation.element, operands[1:])
            if any(index.type.kind == "vector" for index in operands[2:]):
                return 1
            steps = [alignment_of(look_up(index) * stride) for index, stride in variable]
            return min(look_up(operands[0]), alignment_of(offset), *steps)
        if opcode in ("add", "sub", "or", "xor", "phi", *_SAME_LOW_BITS):
            return min(map(look_up, operands), default=1)
        if opcode == "select":
            return min(map(look_up, operands[1:]))
        if opcode == "and":
            return max(map(look_up, operands))
        if opcode == "mul":
            return alignment_of(look_up(operands[0]) * look_up(operands[1]))
        if opcode == "shl":
            amount = self.splat(operands[1]) if value.type.kind == "vector" else operands[1]
            shift = (amount and self.constant(amount)) or 0
            return alignment_of(look_up(operands[0]) << max(0, min(shift, WIDEST)))
        return 1

    def _variable_alignment(self, name: str, raised: bool) -> int:
        variable = self.module.variables.get(name)
        if variable is None or variable.is_alias:
            return 1
        alignment = max(variable.align, self._raisable(variable) if raised else 1)
        if variable.is_lds and variable.address is not None and variable.tail.type.size:
            alignment = max(alignment, alignment_of(variable.address))
        return min(alignment, WIDEST)

    def origins(self, pointer: Value) -> list[Origin]:
        """What a pointer, or a vector of them, may be derived from."""
        origins, seen, pending = [], set(), [(pointer, pointer.type.space)]
        while pending:
            value, space = pending.pop()
            value = self.resolve(value)
            space = space or value.type.space
            if value.kind == "local":
                if (value.name, space) in seen:
                    continue
                seen.add((value.name, space))
            sources = self._derived_from(value)
            pending += [(source, space) for source in sources]
            if not sources:
                origins.append(Origin(value, space))
        return origins

    def _derived_from(self, pointer: Value) -> tuple[Value, ...]:
        operation = self.operation(pointer)
        if pointer.type.kind == "vector" and (repeated := self.splat(pointer)) is not None:
            return (repeated,)
        if pointer.kind == "aggregate":
            return pointer.operands
        return operation.bases

    def is_lds(self, pointer: Value) -> bool:
        return {origin.space for origin in self.origins(pointer)} == {types.LDS}

    def is_shared(self, pointer: Value) -> bool:
        """Does this address name the same memory for every work-item? A private one does not, even when flat.

        A flat parameter counts as shared. `Uniformity` takes it as uniform only if every argument for it is shared.
        """
        return all(map(self._is_shared, self.origins(pointer)))

    def _is_shared(self, origin: Origin) -> bool:
        if origin.space != types.FLAT:
            return origin.space != types.PRIVATE
        root, operation = origin.root, self.operation(origin.root)
        if root.kind == "global" or (root.kind == "local" and root.name in self.parameters):
            return root.type.kind == "pointer" and "byval" not in self.parameters.get(root.name, root).attributes
        # What the host wrote cannot point into a work-item's stack.
        if operation.opcode == "extractvalue":
            whole = operation.operands[0]
            return self.body.function.is_kernel and whole.kind == "local" and whole.name in self.parameters
        return operation.opcode == "load" and operation.operands[0].type.space == types.CONSTANT


def _is_step_vector(operation: Operation) -> bool:
    return intrinsics.stem_of(operation.callee) in intrinsics.STEP_VECTOR
