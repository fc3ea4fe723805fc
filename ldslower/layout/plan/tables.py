"""Kernel ids, and the cells of the offset tables.

Two kernels need different ids only if a table holds different values for them. Sharing ids keeps each table about
as long as the number of kernels that disagree, instead of the number of kernels.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.records import Record
from ldslower.layout.link.program import Kernel, Program
from ldslower.layout.link.symbols import Symbol

_MOST_IDS = 1 << 20


class Column(NamedTuple):
    """What a cell is for: the address of a variable or a slice, or else the slice's stride."""

    symbol: Symbol
    is_stride: bool = False

    @staticmethod
    def of(record: Record) -> "Column":
        return Column(Symbol(record.scope, record.name), record.kind == "stride")


class Tables:
    """Gives an id to each kernel that reads a table, and keeps every cell that an earlier run wrote."""

    def __init__(
        self,
        program: Program,
        needs: Mapping[Kernel, Mapping[Column, int]],
        previous: Mapping[Symbol, int],
        constants: Mapping[Column, int],
    ) -> None:
        """`needs` has the value that each kernel must find in each column. `constants` are those that need no table."""
        self.constants = constants
        needs = {kernel: {one: cells[one] for one in cells if one not in constants} for kernel, cells in needs.items()}
        self.ids: dict[Kernel, int] = {}
        self._cells: dict[Column, dict[int, int]] = defaultdict(dict)
        # With a bit for each id: those that have a cell in a column, and those whose cell there has a given value.
        self._used: dict[Column, int] = defaultdict(int)
        self._holding: dict[tuple[Column, int], int] = defaultdict(int)
        self._reserve_earlier_cells(program)
        waiting = [kernel for kernel, columns in needs.items() if columns]
        for kernel in waiting:
            self._try(kernel, needs[kernel], kernel.summary.kernel_id)
        for kernel in waiting:
            if kernel not in self.ids and kernel.undefined and kernel.summary.kernel_id is not None:
                raise LowerError(
                    f"kernel @{kernel.name} needs a new id, but tables in the module that defines "
                    f"@{kernel.undefined[0].name} may rely on the old one; {LOWER_THE_ORIGINALS}"
                )
            self._try(kernel, needs[kernel], previous.get(kernel.symbol))
        for kernel in waiting:
            closed = self._closed(needs[kernel])
            self._try(kernel, needs[kernel], (~closed & (closed + 1)).bit_length() - 1)

    def _reserve_earlier_cells(self, program: Program) -> None:
        """The cells that an earlier run wrote never change, since they may serve kernels that we were not given."""
        values: dict[tuple[Column, int], set[int]] = defaultdict(set)
        for table in (table for unit in program.units for table in unit.summary.tables):
            for identifier, row in enumerate(table.rows):
                for record, value in zip(table.columns, row, strict=True):
                    if value is not None:
                        values[Column.of(record), identifier].add(value)
        for (column, identifier), found in values.items():
            self._used[column] |= 1 << identifier
            if len(found) == 1:
                self._holding[column, found.pop()] |= 1 << identifier

    def _closed(self, needs: Mapping[Column, int]) -> int:
        closed = 0
        for column, value in needs.items():
            closed |= self._used[column] & ~self._holding[column, value]
        return closed

    def _try(self, kernel: Kernel, needs: Mapping[Column, int], identifier: int | None) -> None:
        if kernel in self.ids or identifier is None or not 0 <= identifier < _MOST_IDS:
            return
        if self._closed(needs) >> identifier & 1:
            return
        self.ids[kernel] = identifier
        for column, value in needs.items():
            self._cells[column][identifier] = value
            self._used[column] |= 1 << identifier
            self._holding[column, value] |= 1 << identifier

    def rows(
        self, columns: tuple[Record, ...], earlier: tuple[tuple[int | None, ...], ...] = ()
    ) -> tuple[tuple[int | None, ...], ...]:
        cells = [self._cells[Column.of(record)] for record in columns]
        count = max([len(earlier), 1, *(max(column, default=0) + 1 for column in cells)])
        blank = (None,) * len(columns)
        return tuple(
            tuple(
                column.get(row, old)
                for column, old in zip(cells, earlier[row] if row < len(earlier) else blank, strict=True)
            )
            for row in range(count)
        )
