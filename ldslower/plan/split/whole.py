"""What the plans of all modules have in common, and so must be worked out for the whole program."""

from collections.abc import Sequence
from functools import cached_property

from ldslower.amdgpu.symbols import MODULE_STRUCT
from ldslower.link.program import Program
from ldslower.link.symbols import Symbol, Unit
from ldslower.link.variables import Variable
from ldslower.options import Options
from ldslower.plan.addressing import Addressing
from ldslower.plan.layout import Layout, slice_symbol
from ldslower.plan.promotion import Candidate
from ldslower.plan.tables import Column, Tables
from ldslower.plan.untrue import Untrue
from ldslower.promote.model import Slot

_MOST_TRACKED_SCOPES = 7


class Whole:
    """The finished layout of a program."""

    def __init__(
        self,
        program: Program,
        options: Options,
        addressing: Addressing,
        layouts: Sequence[Layout],
        tables: Tables,
    ) -> None:
        self.program = program
        self.options = options
        self.addressing = addressing
        self.tables = tables
        self._empty_tables = _needing_empty_tables(program, addressing)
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
        self.has_variables = any(layout.settled.size for layout in layouts)
        filling = _with_direct_loads(program)
        kernels = [layout.frame.kernel for layout in layouts if _may_lose_every_scope(layout, bool(filling))]
        kernels = kernels if self.has_variables else []
        self.unscoped = program.calls.reach.below(kernel.symbol for kernel in kernels)
        above_loads = program.calls.reach.above(filling)
        self.not_inlining = program.calls.reach.below(
            kernel.symbol for kernel in kernels if kernel.may_call_outside and kernel.symbol in above_loads
        )
        self.unannotated = self.unscoped | program.calls.reach.below(
            layout.frame.kernel.symbol for layout in layouts if _must_wait_for_every_load(layout)
        )
        self.unannotated |= program.calls.reach.below(one for layout in layouts for one in _followed_elsewhere(layout))
        self.traps = {unit: self.unreached(unit) if program.is_whole else [] for unit in program.units}
        self.dead = program.calls.reach.above(
            unit.symbols[name] for unit, names in self.traps.items() for name in names if name not in unit.overridden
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
            return name in unit.overridden or not (symbol in calls.reached or symbol in calls.reached_by_shaders)

        def needs_address(variable: Variable) -> bool:
            return variable.address is None and variable.kind in ("static", "dynamic", "barrier")

        return [
            function.name
            for function in unit.summary.functions
            if not function.kernel and is_dead(function.name)
            if any(needs_address(names[name][0]) for name in function.mentions if name in names)
        ]


def _with_direct_loads(program: Program) -> list[Symbol]:
    kernels = [kernel.symbol for kernel in program.kernels if kernel.function.may_fill_lds]
    return kernels + [symbol for symbol, copies in program.copies.items() for _, one in copies if one.may_fill_lds]


def _followed_elsewhere(layout: Layout) -> list[Symbol]:
    """The functions that may access the kernel's shared bytes, and whose body the link may take from another module.

    That module does not know which of its accesses are to those bytes, so all lose their type claims.
    """
    program, kernel = layout.frame.program, layout.frame.kernel
    followed = (kernel.unit.symbols[name] for name in kernel.trace.followed) if layout.shares and kernel.trace else ()
    return [one for one in followed if any(unit is not kernel.unit for unit, _ in program.copies.get(one, ()))]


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


def _may_lose_every_scope(layout: Layout, has_loads: bool) -> bool:
    """Might the kernel come to hold both a direct-to-LDS load and allocas, whose merging costs the load its scope?

    `has_loads` says that some module has such a load. Code that a later link adds may then bring the allocas.
    """
    program, kernel = layout.frame.program, layout.frame.kernel
    callees = program.bodies_called_by(kernel)
    has_lds = bool(kernel.variables) or kernel.summary.has_lds_arguments
    may_fill = has_lds and (kernel.function.may_fill_lds or kernel.callees_may_fill_lds)
    has_allocas = (has_loads and kernel.may_call_outside) or any(one.allocas for one in (kernel.function, *callees))
    return layout.frame.shape.processor.has_direct_loads and may_fill and has_allocas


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
    suspects = (
        program.calls.reach.below([*program.calls.taken, *program.aliased])
        - program.calls.reached
        - program.calls.reached_by_shaders
    )
    return {
        variable
        for variable, users in program.users.items()
        if variable.kind in ("static", "dynamic") and variable.address is None and variable not in addressing.holders
        if not suspects.isdisjoint(users)
    }
