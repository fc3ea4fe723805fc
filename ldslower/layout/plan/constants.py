"""Finds the table columns whose cells are all equal, so that functions can have the number and need no lookup."""

from collections import defaultdict
from collections.abc import Sequence

from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.layout import Layout, slice_symbol
from ldslower.layout.plan.tables import Column


def constant_columns(program: Program, layouts: Sequence[Layout]) -> dict[Column, int]:
    """Only where no link can bring another kernel to the functions, as it could not be given another value."""
    values: dict[Column, set[int]] = defaultdict(set)
    readers: dict[Symbol, list[Symbol]] = {}
    for layout in layouts:
        for column, value in layout.cells.items():
            values[column].add(value)
        readers.update((one.symbol, program.users[one]) for one in layout.looked_up if not one.has_table)
        readers.update((slice_symbol(one), [one.symbol]) for one, _ in layout.promoted.slots if not one.is_own)
    varying = {column.symbol for column, found in values.items() if len(found) > 1}
    closed = {symbol for symbol, users in readers.items() if program.calls.reached_from_outside.isdisjoint(users)}
    constant = closed - varying
    return {column: min(found) for column, found in values.items() if column.symbol in constant}
