"""One kernel's finished layout, as placements for people and as records and cells for the IR."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING

from ldslower.amdgpu.reserved import MODULE_STRUCT, kernel_struct
from ldslower.caching import cached_property
from ldslower.formats.plans import KernelEdit
from ldslower.formats.records import Record
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Reuse
from ldslower.layout.plan.model import KernelPlan, Placement
from ldslower.layout.plan.promotion import Candidate, Promoted
from ldslower.layout.plan.settle import Runs, Settled
from ldslower.layout.plan.tables import Column

if TYPE_CHECKING:
    from ldslower.formats.report import Addressing as How


def slice_symbol(candidate: Candidate) -> Symbol:
    """The name under which records and tables list the promoted allocas of a callee."""
    return Symbol(candidate.unit.scope, candidate.symbol.name)


@dataclass(frozen=True, eq=False)
class Layout:
    """A frame in which everything has its address."""

    frame: Frame
    lower_bound: int
    reuse: Reuse
    promoted: Promoted
    settled: Settled
    addressing: Addressing

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.frame, self.settled)

    def struct_name(self, index: int) -> str:
        return kernel_struct(self.frame.kernel.name, index)

    def slice_address(self, is_own: bool) -> int:
        """Where work-item 0 has the kernel's own allocas, or those of its callees."""
        stack = self.settled.stack
        return self.settled.block + stack.lead + (0 if is_own else stack.callee_start)

    @cached_property
    def new_records(self) -> list[Record]:
        """A record for each thing that this run puts into the kernel's structs."""
        records, stride = [], self.settled.stack.stride
        for variable in self.frame.space.free:
            names = variable.symbol.name, variable.symbol.scope
            numbers = self.settled.addresses[variable], variable.size, self.settled.aligns[variable]
            if variable.kind == "slice":
                # Only the first work-item's slice is super-aligned, so the record has the variable's own alignment.
                records.append(Record(*names, "slice", *numbers[:2], variable.align, variable.item.padded))
            else:
                records.append(Record(*names, "shared" if variable in self.settled.shares else "variable", *numbers))
        for function, (size, align) in self.callee_slices.items():
            records.append(
                Record(function.name, function.scope, "slice", self.slice_address(False), size, align, stride)
            )
        for candidate, slot in self.promoted.slots:
            if candidate.is_own:
                address = self.slice_address(True) + slot.offset
                records.append(
                    Record(f"%{slot.alloca}", candidate.unit.scope, "slice", address, slot.size, slot.align, stride)
                )
        return records

    @cached_property
    def callee_slices(self) -> dict[Symbol, tuple[int, int]]:
        """The size and alignment that each callee needs of the callees' part."""
        needs: dict[Symbol, tuple[int, int]] = {}
        for candidate, slot in self.promoted.slots:
            if not candidate.is_own:
                size, align = needs.get(slice_symbol(candidate), (0, 1))
                needs[slice_symbol(candidate)] = max(size, slot.offset + slot.size), max(align, slot.align)
        return needs

    @cached_property
    def looked_up(self) -> list[Variable]:
        return [variable for variable in self.frame.kernel.indirect if self.addressing.is_in_table(variable)]

    @cached_property
    def cells(self) -> dict[Column, int]:
        """The value that the kernel must find in each column of the tables."""
        cells: dict[Column, int] = {}
        symbols = [variable.symbol for variable in self.looked_up if variable.kind != "dynamic"]
        symbols += self.callee_slices
        if symbols:
            records = {Symbol(record.scope, record.name): record for record in self.new_records} | self.frame.held
            for symbol in symbols:
                cells[Column(symbol)] = records[symbol].address
                if records[symbol].kind == "slice":
                    cells[Column(symbol, is_stride=True)] = records[symbol].stride
        cells.update((Column(one.symbol), self.settled.size) for one in self.looked_up if one.kind == "dynamic")
        return cells

    def plan(
        self, edit: KernelEdit, constants: Collection[Column], departure: str, common: dict[Variable, Placement]
    ) -> KernelPlan:
        """`common` collects the placements that are the same in all kernels, of which there may be thousands."""
        frame, kernel = self.frame, self.frame.kernel
        looked_up = {variable for variable in self.looked_up if Column(variable.symbol) not in constants}
        placed, fixed = frame.space.placed, self.addressing.fixed
        for one in placed:
            if one not in common and one.address is None:
                holder = "" if one in fixed else MODULE_STRUCT
                common[one] = Placement(one.name, one.symbol.scope, placed[one], one.size, one.align, "fixed", holder)
        placements = [common[one] for one in placed if one.address is None]
        for variable in kernel.variables:
            if variable not in placed or variable.address is not None:
                placements += self._placements(variable, variable in looked_up)
        for candidate, slot in self.promoted.slots:
            holder = self.struct_name(self.runs.index_at(self.settled.block))
            place = self.slice_address(candidate.is_own) + slot.offset, slot.size, slot.align
            stride, function = self.settled.stack.stride, candidate.symbol.name
            placements.append(
                Placement(f"%{slot.alloca}", candidate.unit.scope, *place, "slice", holder, (), stride, function)
            )
        kept_apart = self.reuse.kept_apart
        unused = sorted((a.name, b.name) for a, b in frame.space.compatible_pairs()) if self.settled.is_llvms else []
        return KernelPlan(
            name=kernel.name,
            module=kernel.unit.name,
            shape=frame.shape,
            size=self.settled.size,
            lower_bound=self.lower_bound,
            budget=max(self.promoted.budget, self.settled.size),
            limit=frame.limit,
            placements=tuple(sorted(placements, key=attrgetter("address", "name", "scope"))),
            kernel_id=edit.kernel_id,
            uses_dynamic=frame.uses_dynamic,
            dynamic_size=frame.dynamic_size or 0,
            is_exact=edit.is_exact,
            inserted_barriers=self.reuse.barriers,
            always_live=tuple(self.reuse.always_live.items()),
            kept_apart=replace(kept_apart, without_gain=tuple(unused)) if unused else kept_apart,
            allocas=self.promoted.decisions,
            departure=departure,
        )

    def _placements(self, variable: Variable, is_looked_up: bool) -> list[Placement]:
        frame, addressing = self.frame, self.addressing
        name, scope, size, align = variable.name, variable.symbol.scope, variable.size, variable.align
        if variable in frame.space.free:
            address = self.settled.addresses[variable]
            holder = self.struct_name(self.runs.index_at(address))
            if variable.kind == "slice":
                return [
                    Placement("allocas", scope, address, size, align, "slice", holder, (), variable.item.padded, name)
                ]
            how: How = "table" if is_looked_up else "field"
            shares = tuple(other.name for other in self.settled.shares.get(variable, ()))
            return [Placement(name, scope, address, size, self.settled.aligns[variable], how, holder, shares)]
        if variable.kind == "dynamic":
            return [Placement(name, scope, self.settled.size, 0, align, "dynamic")]
        if variable.kind == "barrier":
            address = addressing.fixed[variable] if variable.address is None else variable.address
            return [Placement(name, scope, address, size, align, "barrier")]
        if variable.address is not None and variable.kind == "static":
            members = [record for record in variable.members if Symbol(record.scope, record.name) in frame.held]
            return [
                Placement(name, scope, variable.address, size, align, "pinned"),
                *(_earlier(one, members, name) for one in members),
            ]
        return []


def _earlier(record: Record, members: list[Record], holder: str) -> Placement:
    shares = tuple(
        other.name
        for other in (members if record.kind == "shared" else ())
        if other is not record and -other.size < other.address - record.address < record.size
    )
    numbers = record.address, record.size, record.align
    return Placement(record.name, record.scope, *numbers, "earlier", holder, shares, record.stride)
