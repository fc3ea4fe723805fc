"""Makes the globals that variables move into, and gives the address of each place."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from ldslower.amdgpu.reserved import MODULE_STRUCT
from ldslower.formats import records
from ldslower.formats.plans import Fixed, ModulePlan, Place, Struct, Table
from ldslower.ir import types, values
from ldslower.ir.builder import Builder
from ldslower.ir.debuginfo import located_at
from ldslower.ir.editor import Editor
from ldslower.ir.lexer import unquote
from ldslower.ir.metadata import Node
from ldslower.ir.types import Type
from ldslower.ir.values import Value

_LDS_POINTER = types.pointer(types.LDS)
_CELL_BYTES = 4
_SECTION = ".lds"
"""The optimiser raises a global's alignment whatever its address, unless it has a section. The backend ignores it."""


class Homes:
    """Writes one module's structs, tables and fixed addresses when it is made."""

    def __init__(self, editor: Editor, plan: ModulePlan) -> None:
        self._editor = editor
        self._module = editor.module
        self._plan = plan
        self._addresses: dict[str, set[int]] = defaultdict(set)
        for struct in plan.structs:
            for member in struct.members:
                self._addresses[member.name].add(struct.address + member.offset)
        self._zero_tags = dict(plan.cleared)
        self.renamed: dict[str, Value] = {}
        self.kept: list[Value] = []
        """The definitions that have an address now, and that the optimiser must therefore not split or drop."""
        for fixed in plan.fixed:
            self._fix(fixed)
        self._fields: dict[Value, tuple[Type, dict[int, int]]] = {}
        """For each struct that is laid out as LLVM would: its type, and the index of the field at each offset."""
        self.structs = [self._struct(struct) for struct in plan.structs]
        self._tables = [None if table.is_constant else self._table(table) for table in plan.tables]

    @property
    def fixed_addresses(self) -> dict[str, int]:
        """Of the variables that the plan fixes, by their names in the output. Named barriers are left out."""
        return {
            self.renamed[fixed.name].name if fixed.name in self.renamed else fixed.name: fixed.address
            for fixed in self._plan.fixed
            if fixed.size or not self._module.variables[fixed.name].tail.type.is_named_barrier
        }

    def absolute(self, address: int) -> tuple[str, Node]:
        return "absolute_symbol", self._editor.node(address, address + 1)

    def _fix(self, fixed: Fixed) -> None:
        editor, variable = self._editor, self._module.variables[fixed.name]
        debug = [("dbg", node) for node in located_at(editor, variable, fixed.address)]
        tag = self._zero_tags.get(fixed.name)
        marks = [(records.ZEROED, editor.node(tag))] if tag else []
        attachments, type = [self.absolute(fixed.address), *debug, *marks], variable.tail.type
        if fixed.size:
            # In a function, the backend would take a declaration without bytes for address 0.
            type, fixed = types.array(fixed.size, types.I8), replace(fixed, external_name=fixed.name)
        if fixed.external_name and self._plan.machine.system in ("amdhsa", "amdpal"):
            name = fixed.name if fixed.external_name == fixed.name else editor.fresh_name(unquote(fixed.external_name))
            editor.remove(variable)
            self.renamed[fixed.name] = editor.add_variable(
                name, type, types.LDS, None, linkage="external hidden", align=fixed.align, attachments=attachments
            )
            return
        if type.is_named_barrier:
            editor.attach(variable, *self.absolute(fixed.address))
            return
        # Outside amdhsa and amdpal the backend leaves an external variable to the loader, whatever its address.
        if self._plan.machine.system not in ("amdhsa", "amdpal") and variable.linkage == "external":
            editor.remove(variable)
            self.kept.append(self._define(fixed.name, type, fixed.address, fixed.align, debug + marks))
            return
        if fixed.address and not variable.tail.section and variable.is_definition:
            editor.set_section(variable, _SECTION)
        if variable.tail.align != fixed.align:
            editor.set_align(variable, fixed.align)
        editor.detach(variable, frozenset({"dbg"}))
        for kind, node in attachments:
            editor.append_attachment(variable, kind, node)
        self.kept.append(values.symbol(fixed.name, types.LDS))

    def _define(self, name: str, type: Type, address: int, align: int, attachments: list[tuple[str, Node]]) -> Value:
        return self._editor.add_variable(
            name,
            type,
            types.LDS,
            values.poison(type),
            align=align,
            section=_SECTION if address else "",
            attachments=[self.absolute(address), *attachments],
        )

    def _struct(self, struct: Struct) -> Value:
        editor, attachments = self._editor, []
        for member in struct.members:
            # One variable cannot be described at two addresses.
            if member.name and len(self._addresses[member.name]) == 1:
                address = self._addresses[member.name].pop()
                attachments += [
                    ("dbg", node) for node in located_at(editor, self._module.variables[member.name], address)
                ]
        if struct.records:
            attachments.append((records.FRAME, records.write_records(editor, struct.records)))
        name, type = editor.fresh_name(struct.name), self._struct_type(struct)
        if struct.is_external:
            if struct.name == MODULE_STRUCT:
                editor.add_named_node(records.SHARED, dict(attachments)[records.FRAME])
            attachments.insert(0, self.absolute(struct.address))
            return editor.add_variable(
                name, type, types.LDS, None, linkage="external hidden", align=struct.align, attachments=attachments
            )
        if struct.is_as_llvms:
            type = editor.add_type(f"{unquote(name)}.t", types.struct(type.elements))
        self.kept.append(self._define(name, type, struct.address, struct.align, attachments))
        if struct.is_as_llvms:
            self._fields[self.kept[-1]] = type, {offset: index for index, offset in enumerate(type.offsets)}
        return self.kept[-1]

    def _struct_type(self, struct: Struct) -> Type:
        """Each variable's own type, and bytes for padding and for what overlaps."""
        fields, end = [], 0
        for member in sorted(struct.members, key=lambda member: (member.offset, -member.size)):
            if member.offset > end:
                fields.append(types.array(member.offset - end, types.I8))
            own = self._module.variables[member.name].tail.type if member.name else types.UNKNOWN
            if member.offset >= end and own.size == member.size:
                fields.append(own)
            elif member.offset + member.size > end:
                fields.append(types.array(member.offset + member.size - max(end, member.offset), types.I8))
            end = max(end, member.offset + member.size)
        return types.struct(fields, packed=True)

    def _table(self, table: Table) -> tuple[Value, Type]:
        editor = self._editor
        cells = [
            [values.poison(types.I32) if cell is None else values.constant(cell) for cell in row] for row in table.rows
        ]
        rows = [row[0] if len(row) == 1 else values.array_of(types.I32, row) for row in cells]
        initializer = values.array_of(rows[0].type, rows)
        # The optimiser may not fold the cells into the code, where a later run could not find and complete them.
        made = editor.add_variable(
            editor.fresh_name(table.name) if table.is_new else table.name,
            initializer.type,
            types.CONSTANT,
            initializer,
            kind="externally_initialized constant",
            align=_CELL_BYTES,
            attachments=[(records.TABLE, records.write_records(editor, table.columns))],
            replacing=None if table.is_new else self._module.variables[table.name],
        )
        return made, rows[0].type

    def constant(self, place: Place) -> Value:
        """The address of a place that is not in a table."""
        if place.home == "address":
            return values.lds_address(place.index + place.offset)
        if place.home == "struct" and self.structs[place.index] in self._fields:
            type, indices = self._fields[self.structs[place.index]]
            field = values.field_of(type, self.structs[place.index], indices[place.start])
            return values.offset_from(field, place.offset)
        if place.home == "struct":
            return values.offset_from(self.structs[place.index], place.start + place.offset)
        return values.offset_from(self.renamed.get(place.base) or values.symbol(place.base, types.LDS), place.offset)

    def cell(self, builder: Builder, kernel_id: Callable[[], Value], table: int, column: int = 0) -> Value:
        """Loads the running kernel's cell of a table. If all kernels have the same number there, gives that instead."""
        written = self._tables[table]
        if written is None:
            return values.constant(self._plan.tables[table].rows[0][column] or 0)
        made, row = written
        indices = (kernel_id(), column) if row.count else (kernel_id(),)
        return builder.load(types.I32, builder.index(row, made, *indices, inbounds=True), _CELL_BYTES, invariant=True)

    def look_up(self, builder: Builder, kernel_id: Callable[[], Value], place: Place) -> Value:
        address = builder.cast("inttoptr", self.cell(builder, kernel_id, place.index), _LDS_POINTER)
        return builder.index(types.I8, address, place.offset) if place.offset else address

    def assumptions(self, places: Iterable[Place]) -> list[str]:
        """A tag for each lookup that became a constant, so that a later run knows what the function assumes."""
        tables = (self._plan.tables[place.index] for place in places if place.home == "table")
        return [records.assumption(one.columns[0], one.rows[0][0] or 0) for one in tables if one.is_constant]
