"""Makes one module's structs, tables and slices, and says where in them each name is found."""

from collections.abc import Mapping
from dataclasses import replace

from ldslower.amdgpu.reserved import MODULE_STRUCT
from ldslower.formats.allocas import Slot
from ldslower.formats.plans import Member, Place, Slices, Struct, Table
from ldslower.formats.records import Record, tag_of
from ldslower.ir.lexer import unquote
from ldslower.layout.link.symbols import Symbol, Unit
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.layout import Layout, slice_symbol
from ldslower.layout.plan.settle import alignment_at
from ldslower.layout.plan.split.whole import Whole
from ldslower.layout.plan.tables import Column
from ldslower.pack.packer import MOST_SUPER_ALIGN


class HomePlanner:
    """Collects the homes of one module's variables: its structs, tables and slices. Each is added on first use.

    Add the kernels' structs first, as functions may use their fields.
    """

    def __init__(self, whole: Whole, unit: Unit) -> None:
        self._whole = whole
        self._addressing = whole.addressing
        self._unit = unit
        self._names = whole.program.names[unit]
        self.structs: list[Struct] = []
        self.tables: list[Table] = []
        self.slices: list[Slices] = []
        self._table_of: dict[Variable, int] = {}
        self._in_struct: dict[Variable, Place] = {}
        self._module_struct: int | None = None

    def _member(self, variable: Variable, offset: int, size: int) -> Member:
        is_here = variable.kind == "static" and self._unit.symbols.get(variable.symbol.name) == variable.symbol
        return Member(offset, size, variable.symbol.name if is_here else "")

    def in_module_struct(self, name: str, variable: Variable) -> Place:
        shared = self._addressing.module
        assert shared is not None
        if self._module_struct is None:
            members = [self._member(one, offset, one.size) for one, offset in shared.offsets.items()]
            records = [
                Record(one.symbol.name, one.symbol.scope, "variable", shared.address + offset, *one.item)
                for one, offset in shared.offsets.items()
            ]
            self._module_struct = len(self.structs)
            is_external = len(self._whole.program.units) > 1
            label = MODULE_STRUCT
            if is_external and self._whole.has_module_struct:
                # A module that has an earlier run's struct needs a new name for this one, and all modules must use the
                # same.
                label += "." + tag_of(map(repr, records))
            self.structs.append(
                Struct(label, shared.address, *shared.item, tuple(members), tuple(records), is_external)
            )
        start = shared.offsets[variable]
        return Place(name, "struct", self._module_struct, start, align=alignment_at(start, shared.item.align))

    def in_function(self, name: str) -> Place | None:
        """None for a variable that keeps a symbol of its own."""
        variable, offset = self._names[name]
        if self._addressing.module and variable in self._addressing.module.offsets:
            return self.in_module_struct(name, variable).named(name, offset)
        if variable in self._in_struct:
            return self._in_struct[variable].named(name, offset)
        if not self._whole.is_in_table(variable):
            return None
        if variable not in self._table_of:
            self._table_of[variable] = len(self.tables)
            symbol, is_dynamic = variable.symbol, variable.kind == "dynamic"
            column = Record(
                symbol.name, symbol.scope, "dynamic" if is_dynamic else "variable", 0, variable.size, variable.align
            )
            self._add_table("dynamic" if is_dynamic else symbol.name, (column,))
        return Place(name, "table", self._table_of[variable], offset=offset, align=variable.align)

    def _add_table(self, subject: str, columns: tuple[Record, ...]) -> None:
        name, tables = f"ldslower.table.{unquote(subject)}", self._whole.tables
        if Column.of(columns[0]) in tables.constants:
            row = tuple(tables.constants[Column.of(column)] for column in columns)
            self.tables.append(Table(name, True, columns, (row,), is_constant=True))
        else:
            self.tables.append(Table(name, True, columns, tables.rows(columns)))

    def add_callee_slices(self) -> None:
        by_function: dict[Symbol, list[Slot]] = {}
        for candidate, slot in self._whole.callee_slots[self._unit].items():
            by_function.setdefault(slice_symbol(candidate), []).append(slot)
        for function, slots in sorted(by_function.items()):
            size, align = max(slot.offset + slot.size for slot in slots), max(slot.align for slot in slots)
            column = Record(function.name, function.scope, "slice", 0, size, align)
            home = Place("", "table", len(self.tables))
            self._add_table(f"allocas.{unquote(function.name)}", (column, replace(column, kind="stride")))
            self.slices.append(Slices(function.name, tuple(sorted(slots, key=lambda slot: slot.alloca)), home))

    def add_kernel_structs(self, layout: Layout) -> dict[Variable, Place]:
        """Gives the place of each free variable in them."""
        frame, settled, runs, first = layout.frame, layout.settled, layout.runs, len(self.structs)
        members: list[list[Member]] = [[] for _ in runs.all]
        places = {}
        for variable, item in frame.space.free.items():
            address = settled.addresses[variable]
            index = runs.index_at(address)
            run = runs.all[index]
            members[index].append(self._member(variable, address - run.address, item.size))
            align = alignment_at(address, max(settled.aligns[variable], min(run.align, MOST_SUPER_ALIGN)))
            align = alignment_at(address, run.align) if settled.is_llvms else align
            places[variable] = Place("", "struct", first + index, address - run.address, align=align)
            if self._addressing.in_kernel.get(variable) is frame:
                self._in_struct[variable] = places[variable]
        if block := settled.stack.block(frame.items):
            index = runs.index_at(settled.block)
            start = runs.all[index].address
            members[index].append(Member(settled.block - start, block.size, ""))
            if own := tuple(slot for candidate, slot in layout.promoted.slots if candidate.is_own):
                home = Place("", "struct", first + index, layout.slice_address(True) - start)
                self.slices.append(Slices(frame.kernel.name, own, home, settled.stack.stride))
        for index, run in enumerate(runs.all):
            align = alignment_at(run.address, run.align)
            place = run.address, run.size, align
            self.structs.append(
                Struct(layout.struct_name(index), *place, tuple(members[index]), is_as_llvms=settled.is_llvms)
            )
        return places

    def in_kernel(self, layout: Layout, places: Mapping[Variable, Place], variable: Variable) -> Place | None:
        """`places` are those in the kernel's structs. None for a variable that keeps a symbol of its own."""
        frame = layout.frame
        if variable in places:
            return places[variable]
        if variable.symbol in frame.held and variable.address is None:
            return Place("", "address", frame.held[variable.symbol].address, align=variable.align)
        if variable in frame.space.placed and self._addressing.module and variable in self._addressing.module.offsets:
            return self.in_module_struct("", variable)
        return None

    def complete_earlier_tables(self) -> None:
        for table in self._unit.summary.tables:
            if (rows := self._whole.tables.rows(table.columns, table.rows)) != table.rows:
                self.tables.append(Table(table.name, False, table.columns, rows))
