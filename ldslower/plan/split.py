"""Turns the program's layout into each module's edits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.amdgpu.symbols import MODULE_STRUCT
from ldslower.formats.records import Record, tag_of
from ldslower.ir.lexer import name_for, unquote
from ldslower.link.program import Program
from ldslower.link.symbols import Symbol, Unit
from ldslower.link.variables import Variable
from ldslower.options import Options
from ldslower.pack.packer import MOST_SUPER_ALIGN
from ldslower.plan.addressing import Addressing
from ldslower.plan.edits import Fixed, KernelEdit, Member, ModulePlan, Place, Slices, Struct, Table
from ldslower.plan.guard import Guard, guard_for
from ldslower.plan.layout import Layout, slice_symbol
from ldslower.plan.promotion import Candidate
from ldslower.plan.second_run import routes_to_record
from ldslower.plan.settle import alignment_at
from ldslower.plan.tables import Column, Tables
from ldslower.plan.untrue import Untrue
from ldslower.promote.model import Slot

_MOST_TRACKED_SCOPES = 7


class Splitter:
    """Knows what the plans of all modules have in common."""

    def __init__(
        self,
        program: Program,
        options: Options,
        addressing: Addressing,
        layouts: Sequence[Layout],
        tables: Tables,
        empty_tables: Collection[Variable],
    ) -> None:
        """`empty_tables` is for variables that no kernel reaches, but must not keep a symbol without an address."""
        self.program = program
        self.options = options
        self.addressing = addressing
        self.tables = tables
        self.empty_tables = empty_tables
        self.has_module_struct = any(MODULE_STRUCT in unit.symbols for unit in program.units)
        self.layouts: dict[Unit, list[Layout]] = {unit: [] for unit in program.units}
        self.callee_slots: dict[Unit, dict[Candidate, Slot]] = {unit: {} for unit in program.units}
        self.reached_variables: set[Variable] = set()
        for layout in layouts:
            self.layouts[layout.frame.kernel.unit].append(layout)
            self.reached_variables.update(layout.frame.kernel.direct, layout.frame.kernel.indirect)
            for candidate, slot in layout.slots:
                if not candidate.is_own:
                    self.callee_slots[candidate.unit][candidate] = slot
        self.lookups = {
            (user, variable)
            for variable, users in program.users.items()
            if self.is_in_table(variable) and Column(variable.symbol) not in tables.constants
            for user in users
            if user not in program.calls.reached_by_shaders and (user in program.calls.reached or not program.is_whole)
        }
        sliced = [candidate.symbol for slots in self.callee_slots.values() for candidate in slots]
        self.has_variables = any(layout.settled.size for layout in layouts)
        self.unannotated = program.calls.reach.below(
            layout.frame.kernel.symbol for layout in layouts if _must_wait_for_every_load(layout)
        )
        self.traps = {unit: self.unreached(unit) if program.is_whole else [] for unit in program.units}
        self.dead = program.calls.reach.above(
            unit.symbols[name] for unit, names in self.traps.items() for name in names if name not in unit.overridden
        )
        looking_up = [user for user, _ in self.lookups]
        looking_up += (
            candidate.symbol
            for slots in self.callee_slots.values()
            for candidate in slots
            if Column(slice_symbol(candidate)) not in tables.constants
        )
        self.untrue = Untrue(program, looking_up, sliced)
        self.departures: dict[Layout, str] = {}
        """Filled in as the modules are planned."""

    def is_in_table(self, variable: Variable) -> bool:
        return self.addressing.is_in_table(variable) or variable in self.empty_tables

    def unreached(self, unit: Unit) -> list[str]:
        """The module's functions that use LDS without an address, and that nothing reaches in any order of the link."""
        calls, names = self.program.calls, self.program.names[unit]

        def is_dead(name: str) -> bool:
            symbol = unit.symbols[name]
            return name in unit.overridden or not (symbol in calls.reached or symbol in calls.reached_by_shaders)

        def needs_address(variable: Variable) -> bool:
            return variable.address is None and variable.kind in ("static", "dynamic", "barrier")

        return [
            function.name
            for function in unit.summary.functions
            if not function.kernel and is_dead(function.name)
            if any(needs_address(names[name][0]) for name in function.mentions if name in names)
        ]

    def module_plan(self, unit: Unit) -> ModulePlan:
        return _ModuleSplit(self, unit).plan()


def _must_wait_for_every_load(layout: Layout) -> bool:
    """Might the kernel come to hold a direct-to-LDS load that has no scope, or one whose scope llc loses track of?

    Inlining gives each copy of a callee's load a scope of its own, and llc 19 tracks only a few. Where paths join, llc
    keeps the scopes that it met on one of them, so only the loads of the entry block are sure to be known.
    """
    frame, kernel = layout.frame, layout.frame.kernel
    is_untracked = kernel.function.may_fill_lds and (
        len(frame.free) > _MOST_TRACKED_SCOPES or kernel.function.fills_lds_after_branch
    )
    has_variables = any(
        variable.kind == "static" for variable in (*frame.free, *frame.placed) if variable.address is None
    )
    return frame.shape.processor.has_direct_loads and has_variables and (is_untracked or kernel.callees_may_fill_lds)


def _departure(layout: Layout, guard: Guard, clears: bool, has_dynamic_symbol: bool) -> str:
    """Why llc may make other code of a kernel than of the input. Its layout is only one of the ways."""
    frame, kernel = layout.frame, layout.frame.kernel
    shared_out = {decision.function for decision in kernel.unit.summary.distributed if decision.done}
    reasons = {
        frame.departure: bool(frame.departure),
        "it clears variables": clears,
        "llc is kept from promoting its allocas": guard.stops_llc and not kernel.summary.records,
        "dynamic LDS is addressed in another way than LLVM's": has_dynamic_symbol and not kernel.summary.declared_frame,
        "work is shared out over its work-items": kernel.name in shared_out
        or bool(shared_out and kernel.function.calls),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


class _ModuleSplit:
    """Makes the plan of one module, in that module's own names."""

    def __init__(self, splitter: Splitter, unit: Unit) -> None:
        self._splitter = splitter
        self._program = splitter.program
        self._addressing = splitter.addressing
        self._unit = unit
        self._names = splitter.program.names[unit]
        self._globals = {entity.name: entity for entity in unit.summary.globals}
        # A module of another program may have this one's file name, and so its scope.
        self._own_tag = tag_of([unit.scope, *unit.symbols])
        self._structs: list[Struct] = []
        self._tables: list[Table] = []
        self._slices: list[Slices] = []
        self._table_of: dict[Variable, int] = {}
        self._in_struct: dict[Variable, Place] = {}
        self._module_struct: int | None = None

    def plan(self) -> ModulePlan:
        program, unit, summary = self._program, self._unit, self._unit.summary
        kernels = [self._kernel(layout) for layout in self._splitter.layouts[unit]]
        functions = [one for one in summary.functions if one.is_definition and not one.kernel]
        left_alone = [one.name for one in functions if unit.symbols[one.name] in program.calls.reached_by_shaders]
        traps = self._splitter.traps[unit]
        skipped = {*left_alone, *traps}
        used = (name for one in functions if one.name not in skipped for name in (*one.mentions, *one.calls))
        in_functions = [
            place for name in dict.fromkeys(used) if name in self._names and (place := self._in_function(name))
        ]
        self._callee_slices()
        for table in summary.tables:
            if (rows := self._splitter.tables.rows(table.columns, table.rows)) != table.rows:
                self._tables.append(Table(table.name, False, table.columns, rows))
        reached = [
            (name, variable)
            for name, (variable, _) in self._names.items()
            if variable in self._splitter.reached_variables
        ]
        own = [(name, variable) for name, variable in reached if name == variable.symbol.name]
        fixed = {variable: self._fixed(variable) for _, variable in own if variable in self._addressing.fixed}
        for name, variable in own:
            storage = self._globals[name].storage
            if variable.address is not None and storage and storage.address is None and variable.kind != "dynamic":
                # Each module is compiled alone, so each must know the address that another module pins.
                fixed[variable] = Fixed(
                    name,
                    variable.address,
                    alignment_at(variable.address, storage.align),
                    size=self._missing_size(variable),
                )
        everywhere = [
            Place(
                name,
                "global",
                offset=self._names[name][1],
                base=variable.symbol.name,
                align=fixed[variable].align if variable in fixed else variable.align,
            )
            for name, variable in reached
            if name != variable.symbol.name
            and (variable in fixed or (variable.address is not None and variable.kind != "dynamic"))
        ]
        zeroed = [one.name for one in summary.globals if one.storage and one.storage.zeroed]
        return ModulePlan(
            unit.name,
            summary.digest,
            summary.machine,
            summary.distribute,
            structs=tuple(self._structs),
            tables=tuple(self._tables),
            fixed=tuple(fixed.values()),
            pins=tuple(
                name for name, one in own if one not in fixed and one.address is not None and one.kind == "static"
            ),
            everywhere=tuple(everywhere),
            in_functions=tuple(in_functions),
            kernels=tuple(kernels),
            slices=tuple(self._slices),
            untrue=self._splitter.untrue.within(unit),
            traps=tuple(traps),
            left_alone=tuple(left_alone),
            unreached=() if program.is_whole else tuple(self._splitter.unreached(unit)),
            cleared=tuple((name, tag_of(unit.symbols[name])) for name in zeroed),
            super_align=summary.super_align,
            prepared_digest=summary.prepared_digest,
            unannotated=self._defined_among(self._splitter.unannotated),
            has_variables=self._splitter.has_variables,
            dead=self._defined_among(self._splitter.dead),
            launches=summary.launches,
        )

    def _defined_among(self, symbols: Collection[Symbol]) -> tuple[str, ...]:
        unit = self._unit
        defined = (one for one in unit.summary.functions if one.is_definition) if symbols else ()
        return tuple(
            one.name
            for one in defined
            if (Symbol(unit.scope, one.name) if one.kernel else unit.symbols[one.name]) in symbols
        )

    def _missing_size(self, variable: Variable) -> int:
        storage = self._globals[variable.symbol.name].storage
        return variable.size if storage and not storage.size else 0

    def _alignment(self, variable: Variable, address: int) -> int:
        wanted = variable.item.super_aligned() if self._splitter.options.super_align else variable.item
        return alignment_at(address, wanted.align)

    def _fixed(self, variable: Variable) -> Fixed:
        address, name = self._addressing.fixed[variable], variable.symbol.name
        if variable.kind == "barrier":
            return Fixed(name, address, variable.align)
        external = ""
        if len(self._program.units) > 1 and self._unit.summary.machine.system in ("amdhsa", "amdpal"):
            external = name_for(f"{unquote(name)}.{self._own_tag}") if variable.symbol.scope else name
        return Fixed(name, address, self._alignment(variable, address), external, self._missing_size(variable))

    def _member(self, variable: Variable, offset: int, size: int) -> Member:
        is_here = variable.kind == "static" and self._unit.symbols.get(variable.symbol.name) == variable.symbol
        return Member(offset, size, variable.symbol.name if is_here else "")

    def _in_module_struct(self, name: str, variable: Variable) -> Place:
        shared = self._addressing.module
        assert shared is not None
        if self._module_struct is None:
            members = [self._member(one, offset, one.size) for one, offset in shared.offsets.items()]
            records = [self._module_record(one) for one in shared.offsets]
            self._module_struct = len(self._structs)
            is_external = len(self._program.units) > 1
            label = MODULE_STRUCT
            if is_external and self._splitter.has_module_struct:
                # All modules must spell it alike, whether or not they have the earlier one.
                label += "." + tag_of(map(repr, records))
            self._structs.append(
                Struct(label, shared.address, *shared.item, tuple(members), tuple(records), is_external)
            )
        start = shared.offsets[variable]
        return Place(name, "struct", self._module_struct, start, align=alignment_at(start, shared.item.align))

    def _module_record(self, variable: Variable) -> Record:
        shared = self._addressing.module
        assert shared is not None
        address = shared.address + shared.offsets[variable]
        return Record(variable.symbol.name, variable.symbol.scope, "variable", address, variable.size, variable.align)

    def _in_function(self, name: str) -> Place | None:
        variable, offset = self._names[name]
        if self._addressing.module and variable in self._addressing.module.offsets:
            return replace(self._in_module_struct(name, variable), offset=offset)
        if variable in self._in_struct:
            return replace(self._in_struct[variable], name=name, offset=offset)
        if not self._splitter.is_in_table(variable):
            return None
        if variable not in self._table_of:
            self._table_of[variable] = len(self._tables)
            symbol, is_dynamic = variable.symbol, variable.kind == "dynamic"
            column = Record(
                symbol.name, symbol.scope, "dynamic" if is_dynamic else "variable", 0, variable.size, variable.align
            )
            self._add_table("dynamic" if is_dynamic else symbol.name, (column,))
        return Place(name, "table", self._table_of[variable], offset=offset, align=variable.align)

    def _add_table(self, subject: str, columns: tuple[Record, ...]) -> None:
        name, tables = f"ldslower.table.{unquote(subject)}", self._splitter.tables
        if Column.of(columns[0]) in tables.constants:
            row = tuple(tables.constants[Column.of(column)] for column in columns)
            self._tables.append(Table(name, True, columns, (row,), is_constant=True))
        else:
            self._tables.append(Table(name, True, columns, tables.rows(columns)))

    def _callee_slices(self) -> None:
        by_function: dict[Symbol, list[Slot]] = {}
        for candidate, slot in self._splitter.callee_slots[self._unit].items():
            by_function.setdefault(slice_symbol(candidate), []).append(slot)
        for function, slots in sorted(by_function.items()):
            size, align = max(slot.offset + slot.size for slot in slots), max(slot.align for slot in slots)
            column = Record(function.name, function.scope, "slice", 0, size, align)
            home = Place("", "table", len(self._tables))
            self._add_table(f"allocas.{unquote(function.name)}", (column, replace(column, kind="stride")))
            self._slices.append(Slices(function.name, tuple(sorted(slots, key=lambda slot: slot.alloca)), home))

    def _kernel_structs(self, layout: Layout) -> dict[Variable, Place]:
        frame, settled, runs, first = layout.frame, layout.settled, layout.runs, len(self._structs)
        members: list[list[Member]] = [[] for _ in runs.all]
        places = {}
        for variable, item in frame.free.items():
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
            if own := tuple(slot for candidate, slot in layout.slots if candidate.is_own):
                home = Place("", "struct", first + index, layout.slice_address(True) - start)
                self._slices.append(Slices(frame.kernel.name, own, home, settled.stack.stride))
        for index, run in enumerate(runs.all):
            align = alignment_at(run.address, run.align)
            place = run.address, run.size, align
            self._structs.append(
                Struct(layout.struct_name(index), *place, tuple(members[index]), is_as_llvms=settled.is_llvms)
            )
        return places

    def _place_in_kernel(self, layout: Layout, places: Mapping[Variable, Place], variable: Variable) -> Place | None:
        frame = layout.frame
        if variable in places:
            return places[variable]
        if variable.symbol in frame.held and variable.address is None:
            return Place("", "address", frame.held[variable.symbol].address, align=variable.align)
        if variable in frame.placed and self._addressing.module and variable in self._addressing.module.offsets:
            return self._in_module_struct("", variable)
        return None

    def _kernel(self, layout: Layout) -> KernelEdit:
        frame, kernel, first = layout.frame, layout.frame.kernel, len(self._structs)
        places = self._kernel_structs(layout)
        structs = list(range(first, len(self._structs)))
        shared = self._addressing.module
        if member := next((one for one in frame.placed if shared and one in shared.offsets), None):
            structs.append(self._in_module_struct("", member).index)
        named = [(name, *self._names[name]) for name in kernel.function.mentions if name in self._names]
        replaced = [
            replace(place, name=name, offset=offset)
            for name, variable, offset in named
            if variable.kind == "static" and (place := self._place_in_kernel(layout, places, variable))
        ]
        dynamic = tuple((name, offset) for name, variable, offset in named if variable.kind == "dynamic")
        has_symbol = any(one.kind == "dynamic" for one in layout.looked_up) or self._needs_one_name(dynamic)
        # LTO may move the user's own symbol into a callee, where the backend takes it for address 0.
        has_symbol |= bool(dynamic) and kernel.function.calls_functions
        guard = guard_for(layout, self._splitter.options.promote, has_symbol)
        held = [frame.held[one.symbol] for one in layout.looked_up if one.symbol in frame.held]
        records = dict.fromkeys([*kernel.summary.records, *held, *layout.new_records])
        already = frozenset(kernel.summary.cleared)
        uncleared = [one for one in kernel.variables if not one.zero_tags <= already]
        # To a later run, a kernel that holds the module's struct reaches all of it.
        cleared = {tag for one in (*uncleared, *(shared.offsets if shared and member else ())) for tag in one.zero_tags}
        departure = self._splitter.departures[layout] = _departure(layout, guard, bool(uncleared), has_symbol)
        return KernelEdit(
            kernel.name,
            layout.settled.size,
            is_exact=not guard.may_grow and not any(variable.kind == "constant" for variable in kernel.direct),
            kernel_id=self._splitter.tables.ids.get(kernel),
            places=tuple(replaced),
            structs=tuple(structs),
            records=tuple(records),
            dynamic_align=frame.dynamic_align if has_symbol else 0,
            dynamic_names=dynamic if has_symbol else (),
            needs_guard=guard.stops_llc,
            explicit_uses=guard.explicit_uses,
            promoted_within=frame.budget_at(layout.settled.size) if frame.is_short_of_room else None,
            barriers=frame.barriers,
            is_left_to_llc=guard.may_grow
            and self._splitter.options.promote
            and bool(frame.restraint or layout.settled.is_llvms),
            departs=bool(departure),
            least_size=frame.lower_bound,
            clears=tuple((self._to_clear(layout, places, one), one.size) for one in uncleared),
            cleared=tuple(sorted(cleared | already)),
            routes=routes_to_record(
                frame, bool(layout.shares), {candidate.symbol for candidate, _ in layout.slots if not candidate.is_own}
            ),
        )

    def _needs_one_name(self, dynamic: tuple[tuple[str, int], ...]) -> bool:
        """The backend gives the frame's end to an external global, and takes any two globals for different memory."""
        entities = [self._globals[name] for name, _ in dynamic if name != FRAME_SIZE]
        return len(entities) > 1 or any(
            entity.is_definition or entity.storage is None or entity.storage.address is not None for entity in entities
        )

    def _to_clear(self, layout: Layout, places: Mapping[Variable, Place], variable: Variable) -> Place:
        if place := self._place_in_kernel(layout, places, variable):
            return place
        address, name = layout.frame.placed[variable], variable.symbol.name
        align = alignment_at(address, MOST_SUPER_ALIGN)
        if self._unit.symbols.get(name) == variable.symbol:
            return Place("", "global", base=name, align=align)
        return Place("", "address", address, align=align)
