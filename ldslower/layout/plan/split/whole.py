"""What the plans of all modules have in common, and so must be worked out for the whole program."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ldslower.amdgpu.reserved import MODULE_STRUCT
from ldslower.caching import cached_property
from ldslower.formats.allocas import Slot
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Symbol, Unit
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.layout import Layout, slice_symbol
from ldslower.layout.plan.promotion import Candidate
from ldslower.layout.plan.tables import Column, Tables
from ldslower.layout.plan.untrue import Untrue
from ldslower.settings import Planning


class Whole:
    """The finished layout of a program."""

    def __init__(
        self,
        program: Program,
        planning: Planning,
        addressing: Addressing,
        layouts: Sequence[Layout],
        kernel_ids: Mapping[Symbol, int],
    ) -> None:
        """`kernel_ids` are those of a previous plan."""
        self.program = program
        self.planning = planning
        self.addressing = addressing
        constants = _constant_columns(program, layouts) if planning.strategy == "auto" else {}
        self.tables = Tables(program, {layout.frame.kernel: layout.cells for layout in layouts}, kernel_ids, constants)
        self._empty_tables = _needing_empty_tables(program, addressing)
        self.has_module_struct = any(MODULE_STRUCT in unit.symbols for unit in program.units)
        self.layouts: dict[Unit, list[Layout]] = {unit: [] for unit in program.units}
        self.callee_slots: dict[Unit, dict[Candidate, Slot]] = {unit: {} for unit in program.units}
        self.reached_variables: set[Variable] = set()
        for layout in layouts:
            self.layouts[layout.frame.kernel.unit].append(layout)
            self.reached_variables.update(layout.frame.kernel.direct, layout.frame.kernel.indirect)
            for candidate, slot in layout.promoted.slots:
                if not candidate.is_own:
                    self.callee_slots[candidate.unit][candidate] = slot
        self.unannotated = program.calls.reach.below(one for layout in layouts for one in _followed_elsewhere(layout))
        self.traps = {unit: self.unreached(unit) if program.is_whole else [] for unit in program.units}
        self.dead = program.calls.reach.above(
            unit.symbols[name] for unit, names in self.traps.items() for name in names
        )

    @cached_property
    def lookups(self) -> set[tuple[Symbol, Variable]]:
        """Each function that begins to read a table, with the variable that it looks up."""
        program, calls = self.program, self.program.calls
        return {
            (user, variable)
            for variable, users in program.users.items()
            if self.is_in_table(variable) and Column(variable.symbol) not in self.tables.constants
            for user in users
            if user not in calls.reached_by_shaders and (user in calls.reached or not program.is_whole)
        }

    @cached_property
    def untrue(self) -> Untrue:
        sliced = [candidate for slots in self.callee_slots.values() for candidate in slots]
        looking_up = [user for user, _ in self.lookups]
        looking_up += (one.symbol for one in sliced if Column(slice_symbol(one)) not in self.tables.constants)
        return Untrue(self.program, looking_up, [one.symbol for one in sliced])

    def is_in_table(self, variable: Variable) -> bool:
        return self.addressing.is_in_table(variable) or variable in self._empty_tables

    def unreached(self, unit: Unit) -> list[str]:
        """The module's functions that use LDS without an address, and that nothing reaches in any order of the link."""
        calls, names = self.program.calls, self.program.names[unit]

        def is_dead(name: str) -> bool:
            symbol = unit.symbols[name]
            return name not in unit.overridden and not (symbol in calls.reached or symbol in calls.reached_by_shaders)

        def needs_address(variable: Variable) -> bool:
            return variable.address is None and variable.kind in ("static", "dynamic", "barrier")

        return [
            function.name
            for function in unit.summary.functions
            if not function.kernel and is_dead(function.name)
            if any(needs_address(names[name][0]) for name in function.mentions if name in names)
        ]


def _constant_columns(program: Program, layouts: Sequence[Layout]) -> dict[Column, int]:
    """The table columns whose cells are all equal, so that functions can have the number and need no lookup.

    A function that a later link could call from another kernel keeps its table, as that kernel may need another value.
    """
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


def _followed_elsewhere(layout: Layout) -> list[Symbol]:
    """The functions that may access the kernel's shared bytes, and whose body the link may take from another module.

    That module does not know which of its accesses are to those bytes, so all lose their type claims.
    """
    program, kernel = layout.frame.program, layout.frame.kernel
    followed = (
        (kernel.unit.symbols[name] for name in kernel.trace.followed) if layout.settled.shares and kernel.trace else ()
    )
    return [one for one in followed if any(unit is not kernel.unit for unit, _ in program.copies.get(one, ()))]


def _needing_empty_tables(program: Program, addressing: Addressing) -> set[Variable]:
    """Variables that no kernel reaches, but that LLVM's pass, with its coarser call graph, would think one does.

    It aborts on finding them without an address. A table without rows hides them, and a later run can fill it.
    """
    bodies = [kernel.function for kernel in program.kernels]
    bodies += (one for symbol, found in program.copies.items() if symbol in program.calls.reached for _, one in found)
    # llc calls constructors through pointers, and takes an intrinsic such as `llvm.trap` for a call through one.
    has_pointer_calls = program.constructors or any(body.has_computed_call or body.may_call_back for body in bodies)
    if program.is_whole or not has_pointer_calls:
        return set()
    if not any(kernel.variables for kernel in program.kernels) and program.constructors:
        return set()
    calls = program.calls
    suspects = calls.reach.below([*calls.taken, *program.aliased]) - calls.reached - calls.reached_by_shaders
    return {
        variable
        for variable, users in program.users.items()
        if variable.kind in ("static", "dynamic") and variable.address is None and variable not in addressing.holders
        if not suspects.isdisjoint(users)
    }
