"""Reads what an earlier lowering, ours or LLVM's, left in a module, so that it can be completed."""

from collections import defaultdict

from ldslower.amdgpu import reserved
from ldslower.amdgpu.launch import signature_of
from ldslower.amdgpu.target import Machine
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats import records
from ldslower.formats.records import Record
from ldslower.formats.summaries import TableSummary
from ldslower.ir import types
from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module
from ldslower.ir.values import Value, base_and_offset
from ldslower.pack.packer import MOST_SUPER_ALIGN


class Earlier:
    """The frames, the members of structs and the tables that a module came with. All are empty in a first run."""

    def __init__(self, module: Module, scope: str) -> None:
        """`scope` tells this module's tables from others of the same name."""
        self._module = module
        self.members: dict[str, list[Record]] = defaultdict(list)
        """By the LDS global that holds them."""
        self.tables: dict[str, TableSummary] = {}
        self.frames = {
            name: records.read_records(module, function.attachment(records.FRAME))
            for name, function in module.functions.items()
            if function.is_kernel
        }
        self._naming: dict[str, list[tuple[Record, ...]]] = defaultdict(list)
        for name, frame in self.frames.items():
            for mentioned in {found.name for found in module.functions[name].references} if frame else ():
                self._naming[mentioned].append(frame)
        for variable in module.variables.values():
            if variable.is_lds:
                self._read_members(variable)
            elif variable.head.space == types.CONSTANT and variable.is_definition:
                if listing := variable.attachment(records.TABLE):
                    self._read_table(variable, records.read_records(module, listing))
                elif found := reserved.OFFSET_TABLE.match(variable.name):
                    self._read_llvm_table(variable, scope, is_dynamic=bool(found["dynamic"]))

    def _read_members(self, variable: Variable) -> None:
        """Finds the records of what lies in a struct.

        They are on the struct, on the kernel in its name, or on a kernel that uses it. Later passes may remove any one
        of these, so all are read.
        """
        if variable.address is None:
            return
        owner = reserved.owner_of_struct(variable.name)
        listed = records.read_records(self._module, variable.attachment(records.FRAME))
        listed += self.frames.get(owner or "", ())
        listed += tuple(record for frame in self._naming.get(variable.name, ()) for record in frame)
        inside = range(variable.address, variable.address + variable.tail.type.size)
        self.members[variable.name] += dict.fromkeys(record for record in listed if record.address in inside)

    def recorded_as(self, variable: Variable) -> tuple[str, str] | None:
        node = variable.attachment(records.RECORDED_AS)
        match self._module.metadata.fields(node) if node else []:
            case [str(scope), str(name)]:
                return scope, name
        return None

    def _cells(self, table: Variable) -> list[list[Value]]:
        type, initializer = table.tail.type, table.tail.initializer
        if type.kind != "array" or initializer is None:
            raise LowerError(f"the offset table @{table.name} is damaged")
        width = type.elements[0].count
        rows = initializer.operands or [initializer] * type.count
        return [list(row.operands or [row] * width) if width else [row] for row in rows]

    def _read_table(self, table: Variable, columns: tuple[Record, ...]) -> None:
        rows = tuple(tuple(0 if cell.is_null else cell.integer for cell in row) for row in self._cells(table))
        if any(len(row) != len(columns) for row in rows):
            raise LowerError(f"the offset table @{table.name} is damaged")
        self.tables[table.name] = TableSummary(table.name, columns, rows)

    def _read_llvm_table(self, table: Variable, scope: str, is_dynamic: bool) -> None:
        """LLVM's cells are the addresses of fields, and the fields tell the size of each column's variable."""
        cells = self._cells(table)
        rows: list[list[int | None]] = [[None] * len(row) for row in cells]
        columns = []
        for column in range(len(cells[0]) if cells else 0):
            name, sizes, aligns = f"{table.name}#{column}", [], []
            for row, listed in zip(rows, cells, strict=True):
                if listed[column].is_undefined:
                    continue
                holder, offset = self._field_named_by(table, listed[column])
                address = row[column] = (holder.address or 0) + offset
                sizes.append(_field_size(holder.tail.type, offset))
                aligns.append(min(holder.align, offset & -offset or holder.align))
                if not is_dynamic:
                    self.members[holder.name].append(Record(name, scope, "variable", address, sizes[-1], aligns[-1]))
            kind: records.RecordKind = "dynamic" if is_dynamic else "variable"
            size, align = min(sizes, default=1), min(aligns, default=MOST_SUPER_ALIGN)
            columns.append(Record(name, scope, kind, 0, 0 if is_dynamic else size, align))
        self.tables[table.name] = TableSummary(table.name, tuple(columns), tuple(map(tuple, rows)))

    def _field_named_by(self, table: Variable, cell: Value) -> tuple[Variable, int]:
        base, offset = base_and_offset(cell.operands[0] if cell.name == "ptrtoint" else cell)
        holder = self._module.variables.get(base.name) if base.kind == "global" else None
        if holder is None or holder.address is None:
            raise LowerError(f"a cell of the offset table @{table.name} names no LDS variable with an address")
        return holder, offset

    def columns_read_by(self, function: Function, bodies: Bodies) -> tuple[tuple[str, int], ...]:
        columns: dict[tuple[str, int], None] = {}
        for reference in function.references:
            table = self.tables.get(reference.name)
            if table is None:
                continue
            read = range(len(table.columns))
            if len(read) > 1 and table.columns[-1].kind != "stride":
                lookup = bodies[function].containing(reference.start)
                indices = lookup.operands[1:] if lookup and lookup.opcode == "getelementptr" else ()
                if len(indices) == 3 and (index := indices[2].integer) is not None and index in read:
                    read = range(index, index + 1)
            columns.update(((table.name, index), None) for index in read)
        return tuple(columns)


def _field_size(type: types.Type, offset: int) -> int:
    sizes = [field.size for start, field in zip(type.offsets, type.elements, strict=False) if start == offset]
    return max(sizes, default=type.size - offset)


def confirm_launch(kernel: Function, machine: Machine) -> None:
    """Refuses a kernel whose code was written for groups of another shape than it has now."""
    node = kernel.attachment(records.LAUNCH)
    then = "".join(map(str, kernel.source.metadata.fields(node))) if node else ""
    if then and then != (now := signature_of(kernel, machine)):
        raise LowerError(
            f"kernel @{kernel.name} was lowered for the work-groups {then}, but now has {now}; {LOWER_THE_ORIGINALS}"
        )


def is_lowered(module: Module) -> bool:
    """Has the module been lowered before, by us or by LLVM?"""
    kernels = (function for function in module.functions.values() if function.is_definition)
    return bool(records.version_of(module)) or any("amdgpu-lds-size" in kernel.attributes for kernel in kernels)
