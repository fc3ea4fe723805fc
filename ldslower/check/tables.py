"""Lookup tables, ours and LLVM's: their cells, and the columns that a function reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from ldslower.caching import cached_property
from ldslower.formats import records
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.entities import Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import unquote
from ldslower.ir.module import Module
from ldslower.ir.values import Value, base_and_offset, index_steps

_CELL_BYTES = 4
_OUR_NAME = "ldslower.table."
# llvm-link adds a suffix to the second of two such names.
_NAMES = ("llvm.amdgcn.lds.offset.table", "llvm.amdgcn.dynlds.offset.table", _OUR_NAME)
_KEEP_VALUE = frozenset({"phi", "select", "freeze", "bitcast", "addrspacecast", "zext", "sext"})
_MOST_INDEX_STEPS = 256


def tables_of(module: Module) -> Iterator["Table"]:
    """Ours are known by their metadata, and LLVM's by their names or, once those are stripped, by their use."""
    looked_up = {
        reference.name
        for function in module.functions.values()
        if any(reference.name == records.KERNEL_ID for reference in function.references)
        for reference in function.references
    }
    for variable in module.variables.values():
        if not variable.is_definition or variable.is_alias or variable.head.space != types.CONSTANT:
            continue
        if (
            unquote(variable.name).startswith(_NAMES)
            or variable.attachment(records.TABLE)
            or (variable.name.isdigit() and variable.name in looked_up and _holds_only_addresses(module, variable))
        ):
            yield Table(module, variable)


def _holds_only_addresses(module: Module, variable: Variable) -> bool:
    targets = [module.variables.get(reference.name) for reference in variable.references]
    return bool(targets) and all(one is not None and one.is_lds and one.address is not None for one in targets)


@dataclass(eq=False)
class Table:
    """A constant with a row for each kernel id. Two tables are equal only if they are the same object."""

    module: Module
    variable: Variable

    @cached_property
    def records(self) -> tuple[records.Record, ...]:
        """One for each column of a table of ours; none for LLVM's."""
        return records.read_records(self.module, self.variable.attachment(records.TABLE))

    @property
    def is_dynamic(self) -> bool:
        """Is it LLVM's table for dynamic LDS? That has plain cells, where LLVM's other table has rows."""
        return not any(row.elements for row in self.variable.tail.type.elements)

    @property
    def is_described(self) -> bool:
        """Is it known what each column stands for?"""
        if self.records or unquote(self.variable.name).startswith(_OUR_NAME):
            return len(self.records) == self.width
        return True

    @cached_property
    def width(self) -> int:
        rows = self.variable.tail.type
        return max(1, rows.elements[0].size // _CELL_BYTES) if rows.elements else 1

    def cell(self, row: int, column: int) -> Value | None:
        """None for a cell that is undefined or outside the table."""
        value, rows = self.variable.tail.initializer, self.variable.tail.type
        if not 0 <= row < rows.count:
            return None
        for index in (row, column):
            if value is not None and value.kind == "aggregate":
                value = value.operands[index] if index < len(value.operands) else None
        return None if value is None or value.is_undefined else value


@dataclass(frozen=True)
class Column:
    """One column of a table. A kernel that reaches it reads the cell in its own row."""

    table: Table
    index: int


def passed_on(instruction: Instruction) -> tuple[Value, ...]:
    """The operands that may become the result, for an instruction that only chooses or converts."""
    if instruction.opcode not in _KEEP_VALUE or not instruction.parts.understood:
        return ()
    return instruction.operands[instruction.opcode == "select" :]


class _Reader:
    """Follows a table's address to the loads from it, as offsets within a row.

    An optimiser respells the indexing, so the arithmetic is evaluated, with the kernel id taken as 0.
    """

    def __init__(self, table: Table, body: Body) -> None:
        self._name = table.variable.name
        self._body = body
        self._row = table.width * _CELL_BYTES
        self._steps_left = 0

    def _anywhere(self) -> set[int]:
        return set(range(0, self._row, _CELL_BYTES))

    def _values(self, value: Value) -> set[int] | None:
        if value.integer is not None:
            return {value.integer}
        source = self._body.definitions.get(value.name) if value.kind == "local" else None
        self._steps_left -= 1
        if source is None or self._steps_left < 0:
            return None
        if source.callee == records.KERNEL_ID:
            return {0}
        is_arithmetic = source.opcode in ("add", "mul", "shl", "or") and source.parts.understood
        sets = []
        for operand in source.operands if is_arithmetic else passed_on(source):
            if (found := self._values(operand)) is None or len(found) > _MOST_INDEX_STEPS:
                return None
            sets.append(found)
        if not is_arithmetic:
            return set().union(*sets) or None
        return {_apply(source.opcode, left, right) for left in sets[0] for right in sets[1]}

    def _steps(self, instruction: Instruction) -> set[int]:
        constant, variable = index_steps(instruction.parts.type, instruction.operands[1:])
        steps = {constant}
        for index, stride in variable:
            if stride % self._row:
                self._steps_left = _MOST_INDEX_STEPS
                values = self._values(index)
                if values is None:
                    return self._anywhere()
                steps = {(step + value * stride) % self._row for step in steps for value in values}
        return steps

    def _starts(self) -> list[tuple[Instruction, int]]:
        starts = []
        for reference in self._body.function.references:
            instruction = self._body.containing(reference.start) if reference.name == self._name else None
            for value in instruction.inputs if instruction else ():
                if instruction and value.kind != "metadata" and self._name in value.globals():
                    base, offset = base_and_offset(value)
                    starts += [(instruction, one) for one in ({offset} if base.kind == "global" else self._anywhere())]
        return starts

    def offsets(self) -> set[int]:
        read: set[int] = set()
        pending, seen = self._starts(), set()
        while pending:
            state = instruction, offset = pending.pop()
            if state in seen:
                continue
            seen.add(state)
            if instruction.opcode == "load" and instruction.parts.understood:
                size = min(instruction.parts.type.store_size, self._row)
                read.update((offset + byte) % self._row for byte in range(size))
                continue
            is_step = instruction.opcode == "getelementptr" and instruction.parts.understood
            if instruction.name is None or not (is_step or passed_on(instruction)):
                return self._anywhere()
            steps = self._steps(instruction) if is_step else {0}
            users = self._body.users(instruction.name)
            pending += [(user, (offset + step) % self._row) for user in users for step in steps]
        return read


def _apply(opcode: str, left: int, right: int) -> int:
    results = {"add": left + right, "mul": left * right, "shl": left << (right % 64), "or": left | right}
    return results[opcode] % (1 << 64)


def columns_read(table: Table, body: Body) -> list[Column]:
    """The columns that a function reads. It may read all of them if the table's address escapes."""
    indices = {offset // _CELL_BYTES for offset in _Reader(table, body).offsets()}
    return [Column(table, index) for index in sorted(indices)]
