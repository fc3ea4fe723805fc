"""Reads a kernel's layout back from the IR, and judges it."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ldslower.amdgpu.target import Machine, declared_frame, shape_for
from ldslower.check.linking import Entity, Program
from ldslower.check.reach import Reach
from ldslower.check.rules import CallPath, Fault, FrameContents, Lookup, Region, judge, via
from ldslower.check.tables import Column
from ldslower.check.uses import DYNAMIC_REQUEST, Mention, Node, Use, path_names
from ldslower.formats import records
from ldslower.formats.records import Record
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Variable
from ldslower.ir.lexer import name_for, unquote
from ldslower.ir.types import round_up
from ldslower.ir.values import Value, base_and_offset

_STRUCT = re.compile(r"llvm\.amdgcn\.kernel\.(.*)\.lds(?:\.\d+)*", re.DOTALL)
_MOST_MEMBERS_NAMED = 4


@dataclass(frozen=True)
class Global:
    """One module's copy of an LDS variable, with what the link adds to it."""

    symbol: Entity
    label: str
    address: int | None
    size: int
    align: int
    is_barrier: bool


class Globals(dict[Variable, Global]):
    """Reads each variable once, however many kernels reach it."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def __missing__(self, variable: Variable) -> Global:
        type, winner = variable.tail.type, self.program.winner(variable)
        size, align = type.size, variable.align
        if isinstance(winner, Variable) and winner.is_definition:
            size, align = max(size, winner.tail.type.size), max(align, winner.align)
        label = self.program.label(variable)
        self[variable] = Global(winner, label, variable.address, size, align, type.is_named_barrier)
        return self[variable]


class Frame:
    """One kernel: the globals that it reaches, the members that it records, and the cells that it reads."""

    def __init__(self, kernel: Function, known: Globals, reach: Reach[Node, Use], machine: Machine) -> None:
        self._kernel, self._globals, self._reach = kernel, known, reach
        self._program = known.program
        module = self._program.module_of(kernel)
        required = kernel.required_sizes
        shape = shape_for(machine, kernel.attributes, required)
        self._limit = shape.processor.limit
        self._items = min(shape.most_items, math.prod(shape.sizes or [shape.most_items]))
        self._size = next(iter(declared_frame(kernel.attributes)), 0)
        self._id = next(iter(module.metadata.integers(kernel.attachment(records.KERNEL_ID))), None)
        self._records = records.read_records(module, kernel.attachment(records.FRAME))
        self._members: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in self._records:
            self._members[record.name, record.scope].append(record)
        self._static: dict[Entity, Region] = {}
        self._barriers: dict[Entity, Region] = {}
        self._dynamic: list[tuple[Mention, Region]] = []
        self._dynamic_cells: list[Region] = []
        self._lookups: list[Lookup] = []
        self._llvm_cells: dict[int, str] = {}
        self._faults: list[Fault] = []
        self._tables_of: dict[tuple[str, str], dict[Entity, int | None]] = defaultdict(dict)
        """For each recorded name and scope, the tables in which the kernel looks it up, and their cells."""

    def _fault(self, kind: str, message: str) -> None:
        self._faults.append(Fault(kind, self._kernel.name, message))

    def _path(self, use: Use) -> tuple[str, ...]:
        return path_names(self._reach.path(self._kernel, use))

    def faults(self) -> list[Fault]:
        uses = self._reach.facts(self._kernel)
        # Cells come last, because they are compared with the globals that the kernel holds.
        for use in sorted(uses, key=lambda use: isinstance(use, Column)):
            path = partial(self._path, use)
            if isinstance(use, Mention):
                self._add_mention(use, path)
            elif isinstance(use, Column):
                self._add_column(use, path)
            elif use == DYNAMIC_REQUEST:
                self._fault("address", f"a call of @{use} was not lowered{via(path)}")
            elif self._size:
                self._fault("dynamic", f"@{use} gives 0 outside a kernel, not {self._size}{via(path)}")
        self._check_copies_of_members()
        self._check_namesakes()
        members = self._member_regions()
        layout = FrameContents(
            self._kernel.name,
            self._size,
            self._limit,
            tuple(self._static.values()),
            tuple(self._barriers.values()),
            self._dynamic_regions(),
            tuple(self._lookups),
            self._id,
        )
        inner = judge(FrameContents(self._kernel.name, self._size, self._limit, members))
        return judge(layout) + [fault for fault in inner if fault.kind in ("overlap", "alignment")] + self._faults

    def _add_mention(self, mention: Mention, path: CallPath) -> None:
        copy = self._globals[mention.variable]
        if not copy.size:
            self._dynamic.append((mention, Region(copy.label, copy.address, 0, copy.align, path)))
            return
        # Compiled apart, each module uses the address on its own copy; linked first, all use the definition's.
        symbol = copy.symbol
        if symbol is not mention.variable and isinstance(symbol, Variable) and symbol.is_definition:
            self._add_global(self._globals[symbol], path)
        self._add_global(copy, path)

    def _add_global(self, copy: Global, path: CallPath) -> None:
        regions = self._barriers if copy.is_barrier else self._static
        region = Region(copy.label, copy.address, copy.size, copy.align, path)
        first = regions.setdefault(copy.symbol, region)
        if first is region:
            return
        if first.address != region.address:
            places = [f"@{one.name} {_at(one.address)}{via(one.path)}" for one in (first, region)]
            self._fault("address", f"{places[0]}, but {places[1]}")
        regions[copy.symbol] = first._replace(size=max(first.size, copy.size), align=max(first.align, copy.align))

    def _check_copies_of_members(self) -> None:
        """A module lowered apart may have packed a variable that another module still uses by its symbol."""
        exported = {name_for(one.name): one for one in self._records if not one.scope and one.kind != "slice"}
        exported.update({one.name: one for one in exported.values()})
        for symbol, region in self._static.items() if exported else ():
            record = exported.get(symbol.name)
            if record and symbol.linkage not in LOCAL_LINKAGES and region.address not in (None, record.address):
                message = f"@{region.name} is at {region.address}{via(region.path)}"
                self._fault("address", f"{message}, but the kernel has its own copy at {record.address}")

    def _check_namesakes(self) -> None:
        """Checks that each variable has one address. Internal ones of one name are told apart by their tables."""
        for (name, scope), members in self._members.items():
            addresses = sorted({member.address for member in members if member.kind != "slice"})
            cells = list(self._tables_of[name, scope].values()) if scope else []
            if len(set(cells)) < len(cells):
                self._fault("overlap", f"different internal variables named @{name} are looked up at one address")
            elif len(addresses) > max(len(cells), 1):
                self._fault("address", f"the kernel has @{name} both at {addresses[0]} and at {addresses[1]}")

    def _dynamic_regions(self) -> tuple[Region, ...]:
        """The backend itself places what a kernel mentions directly: at the frame's size, rounded up."""
        own = [region.align for mention, region in self._dynamic if mention.place == "kernel"]
        start = round_up(self._size, max(own, default=1))
        regions = list(self._dynamic_cells)
        for mention, region in self._dynamic:
            if mention.place == "kernel" and region.address is None:
                region = region._replace(address=start)
            if mention.place == "function" and region.address and mention.variable.linkage == "external":
                message = f"dynamic LDS @{region.name} is external, so outside a kernel its address becomes 0"
                self._fault("dynamic", f"{message}, not {region.address}{via(region.path)}")
            regions.append(region)
        if not self._dynamic_cells and start <= self._limit and all(one.address == start for one in regions):
            return tuple(one for one in regions if start % one.align)
        return tuple(regions)

    def _member_regions(self) -> tuple[Region, ...]:
        """The recorded members of the kernel's structs. Their names are added to the structs', for use in faults."""
        if not self._records:
            return ()
        placed = [(one.address, symbol) for symbol, one in self._static.items() if one.address is not None]
        placed.sort(key=lambda pair: pair[0])
        regions, names = [], defaultdict(list)
        for record in self._records:
            size, may_share = self._extent(record), record.kind in ("shared", "slice")
            holder = self._holder(placed, record.address, size)
            if holder is None and self._is_vacant(record.address, size):
                # An optimiser has deleted every mention of its struct. The frame still keeps the bytes.
                regions.append(Region(record.name, record.address, size, record.align, tuple, record.kind, may_share))
                continue
            if holder is None:
                span = f"[{record.address}, {record.address + size})"
                self._fault("record", f"@{record.name} at {span} is in no LDS global that the kernel reaches")
                continue
            names[holder].append(f"@{record.name}")
            group, path = f"{record.kind} {holder.name}", self._static[holder].path
            regions.append(Region(record.name, record.address, size, record.align, path, group, may_share))
        for holder, listed in names.items():
            shown = ", ".join(listed[:_MOST_MEMBERS_NAMED] + ["..."] * (len(listed) > _MOST_MEMBERS_NAMED))
            self._static[holder] = self._static[holder]._replace(name=f"{self._static[holder].name} {{{shown}}}")
        return tuple(regions)

    def _extent(self, record: Record) -> int:
        if record.kind != "slice":
            return record.size
        if record.size > record.stride:
            message = f"each work-item has {record.size} bytes of @{record.name}"
            self._fault("overlap", f"{message}, but the next one's start {record.stride} bytes on")
        if record.stride % record.align and self._items > 1:
            self._fault("alignment", f"the stride {record.stride} of @{record.name} is not aligned to {record.align}")
        return (self._items - 1) * record.stride + record.size

    def _holder(self, placed: list[tuple[int, Entity]], address: int, size: int) -> Entity | None:
        """The global that covers the bytes. Unless globals overlap, it is the first one tried."""
        for index in reversed(range(bisect_right(placed, address, key=lambda pair: pair[0]))):
            start, symbol = placed[index]
            if address + size <= start + self._static[symbol].size:
                return symbol
        return None

    def _is_vacant(self, address: int, size: int) -> bool:
        """Are the bytes inside the frame, and part of no global that the kernel reaches?"""
        return address + size <= self._size and not any(
            one.address is not None and one.address < address + size and address < one.address + one.size
            for one in self._static.values()
        )

    def _add_column(self, column: Column, path: CallPath) -> None:
        table, name = column.table, self._program.label(column.table.variable)
        if not table.is_described:
            self._fault("record", f"the table @{name} does not have a record for each column{via(path)}")
            return
        cell = None if self._id is None else table.cell(self._id, column.index)
        if table.records:
            record = table.records[column.index]
            self._add_recorded_cell(record, _number(cell), path)
            if record.kind in ("variable", "slice") and cell is not None:
                self._tables_of[record.name, record.scope][self._program.winner(table.variable)] = _number(cell)
        else:
            self._add_llvm_cell(column, f"{name}[{column.index}]", cell, path)

    def _add_recorded_cell(self, column: Record, cell: int | None, path: CallPath) -> None:
        if column.kind == "dynamic":
            self._lookups.append(Lookup(column.name, cell, self._size, path))
            self._dynamic_cells.append(Region(column.name, self._size, 0, column.align, path))
            return
        answers = []
        for member in self._members.get((column.name, column.scope), ()):
            if (member.kind == "slice") != (column.kind in ("slice", "stride")):
                continue
            answers.append(member.stride if column.kind == "stride" else member.address)
            if member.size < column.size or member.align < column.align:
                message = f"@{column.name} is looked up as {column.size} bytes aligned to {column.align}{via(path)}"
                self._fault("cell", f"{message}, but the kernel holds {member.size} aligned to {member.align}")
        self._lookups.append(Lookup(column.name, cell, cell if cell in answers else next(iter(answers), None), path))

    def _add_llvm_cell(self, column: Column, name: str, cell: Value | None, path: CallPath) -> None:
        """LLVM's cells are addresses of fields of the kernel's own struct, or of its own dynamic LDS."""
        address, expected = _number(cell), None
        for variable, offset in self._pointed_at(column, cell):
            target = self._globals[variable]
            if target.address is None:
                self._add_global(target, path)
                return
            address = target.address + offset
            if column.table.is_dynamic:
                self._dynamic_cells.append(Region(target.label, self._size, 0, target.align, path))
            elif self._is_own(target) and 0 <= offset < target.size:
                self._add_global(target, path)
                expected = address
                if (other := self._llvm_cells.setdefault(address, name)) != name:
                    self._fault("cell", f"@{other} and @{name} both hold {address} for id {self._id}{via(path)}")
            elif lent := self._lent_record(column, target, address):
                self._add_recorded_cell(lent, address, path)
                return
        self._lookups.append(Lookup(name, address, self._size if column.table.is_dynamic else expected, path))

    def _lent_record(self, column: Column, target: Global, address: int) -> Record | None:
        """What a cell of LLVM's table holds, if the kernel shares another's row. That other kernel has the record."""
        module, name = column.table.module, _STRUCT.fullmatch(unquote(target.symbol.name))
        owners = [module.functions.get(name_for(name[1]))] if name else self._holders_of(target)
        listed = [
            one for owner in owners if owner for one in records.read_records(module, owner.attachment(records.FRAME))
        ]
        return next((one for one in listed if one.address == address and one.name.endswith(f"#{column.index}")), None)

    def _holders_of(self, target: Global) -> Sequence[Function | None]:
        """The kernels that mention a global."""
        functions = self._program.module_of(target.symbol).functions.values()
        name = target.symbol.name
        return [one for one in functions if one.is_kernel and any(found.name == name for found in one.references)]

    def _pointed_at(self, column: Column, cell: Value | None) -> Iterator[tuple[Variable, int]]:
        if cell is not None and cell.kind == "expression" and cell.name in ("ptrtoint", "ptrtoaddr"):
            base, offset = base_and_offset(cell.operands[0])
            for entity in self._program.mentioned(column.table.variable, base.name) if base.kind == "global" else ():
                if isinstance(entity, Variable) and entity.is_lds:
                    yield entity, offset

    def _is_own(self, target: Global) -> bool:
        """Is it this kernel's struct? If an optimiser deleted the kernel's only mention of it, its name decides."""
        if target.symbol in self._static:
            return True
        owner = _STRUCT.fullmatch(unquote(target.symbol.name))
        if owner is not None:
            return owner[1] == unquote(self._kernel.name)
        return target.symbol.name.isdigit() and not self._holders_of(target)


def _number(cell: Value | None) -> int | None:
    return None if cell is None else 0 if cell.is_null else cell.integer


def _at(address: int | None) -> str:
    return "has no address" if address is None else f"is at {address}"
