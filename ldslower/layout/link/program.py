"""The linked program: its kernels, its functions, and which variables each kernel reaches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.amdgpu.libraries import HIP_MARK, is_library_function_without_lds
from ldslower.amdgpu.patterns import matches
from ldslower.amdgpu.reserved import CONSTRUCTOR_LISTS
from ldslower.caching import cached_property
from ldslower.callgraph.graph import CallGraph
from ldslower.callgraph.reach import Reach
from ldslower.decisions import Reason, because
from ldslower.errors import LowerError
from ldslower.formats.allocas import ANY_GROUP
from ldslower.formats.summaries import FunctionSummary, GlobalSummary, KernelSummary, ModuleSummary
from ldslower.formats.traces import Trace
from ldslower.graphs import reverse_postorder
from ldslower.ir.entities import REPLACEABLE_LINKAGES
from ldslower.layout.link.symbols import Symbol, Unit, resolve
from ldslower.layout.link.variables import Variable, Variables
from ldslower.overlay.witnesses import Witnesses

ANY_FUNCTION = Symbol("", "#an indirect call")
"""The callee of an indirect call whose targets are unknown. It calls every function whose address is taken."""

_NEEDING_ADDRESSES = ("static", "dynamic", "barrier", "slice")


@dataclass(eq=False)
class Kernel:
    """A kernel and what it reaches. Each module's copy of a kernel is a kernel of its own."""

    unit: Unit
    function: FunctionSummary
    summary: KernelSummary
    symbol: Symbol
    direct: list[Variable] = field(default_factory=list)
    """The variables that its own body names."""
    indirect: list[Variable] = field(default_factory=list)
    """The variables that it reaches through functions or initializers."""
    callees: list[Symbol] = field(default_factory=list)
    """The functions that it reaches and that have allocas, an obstacle to slices, or a mark of an earlier run."""
    undefined: list[Symbol] = field(default_factory=list)
    """The functions that it reaches and that no module defines."""
    may_call_outside: bool = False
    """Might a later link make it run code that is not here: an undefined or weak function, or through a pointer?"""
    unseen: list[Symbol] = field(default_factory=list)
    """The members of `Program.replaceable` that it reaches, except those that `--no-lds-in` names."""
    may_fill_lds: bool = False
    """Does it, or a function that it reaches, hold a direct-to-LDS load?"""
    trace: Trace | None = None
    """Set by the planner, if it weighs reuse for the kernel."""

    @property
    def name(self) -> str:
        return self.function.name

    @cached_property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(self.direct + self.indirect))


class Program:
    """The summaries of all modules, with their names resolved and their calls joined into one graph."""

    def __init__(
        self,
        summaries: Sequence[ModuleSummary],
        whole_program: bool,
        align_dynamic: bool,
        no_lds_in: Sequence[str] = (),
    ) -> None:
        """`whole_program` says that nothing else will be linked, and `no_lds_in` which callees will use no LDS."""
        self.units = resolve(summaries)
        self.is_whole = whole_program or len(summaries) > 1
        """Is every module here that uses LDS, or calls a function that does?"""
        self._variables = Variables(self.units, align_dynamic)
        self.variables = self._variables.all
        self.names = self._variables.names
        self.kernels: list[Kernel] = []
        self.copies: dict[Symbol, list[tuple[Unit, FunctionSummary]]] = {}
        """Every function but the kernels, with those of its bodies that can end up in the program."""
        self.aliased: dict[Symbol, list[Symbol]] = defaultdict(list)
        """Each alias of a function or of other data, with all that it stands for in some order of the link."""
        self.users: dict[Variable, list[Symbol]] = defaultdict(list)
        """The functions, kernels apart, that name each variable."""
        self.in_initializers: dict[Variable, str] = {}
        self.calls = CallGraph(ANY_FUNCTION, self.is_whole, whole_program)
        self._calling_back: set[Symbol] = set()
        self._weak: set[Symbol] = set()
        self.constructors: dict[Symbol, Unit] = {}
        self._kernels_named: dict[Symbol, list[Kernel]] = defaultdict(list)
        self._called_kernels: dict[Kernel, Symbol] = {}
        self._notable: set[Symbol] = set()
        self._filling: set[Symbol] = set()
        self._collect_definitions()
        undefined = {symbol for symbol, copies in self.copies.items() if not copies and not whole_program}
        is_hip = any(one.name.startswith(HIP_MARK) for unit in self.units for one in unit.summary.globals)
        self.replaceable = {
            one for one in undefined | self._weak if not is_library_function_without_lds(one.name, is_hip)
        }
        """The functions to which a later link may give a body that uses LDS."""
        self._unseen = {one for one in self.replaceable if not any(matches(glob, one.name) for glob in no_lds_in)}
        self._build_graph()
        for kernel in self.kernels:
            self._fill_in(kernel)
        self._check_constructors()
        self._check_called_kernels()

    def _collect_definitions(self) -> None:
        for unit in self.units:
            for entity in unit.summary.entities:
                symbol, can_win = unit.symbols[entity.name], entity.is_definition and entity.name not in unit.overridden
                if isinstance(entity, GlobalSummary):
                    if can_win and entity.alias_of and entity.name not in self.names[unit]:
                        self.aliased[symbol] += filter(None, [unit.symbols.get(entity.alias_of[0])])
                elif entity.kernel:
                    self.kernels.append(Kernel(unit, entity, entity.kernel, Symbol(unit.scope, entity.name)))
                else:
                    self.copies.setdefault(symbol, []).extend([(unit, entity)] * can_win)
                    self._calling_back.update([symbol] * (entity.may_call_back and not entity.is_definition))
                is_code = symbol in self.copies or symbol in self.aliased
                if can_win and is_code and entity.linkage in REPLACEABLE_LINKAGES and not self.is_whole:
                    self._weak.add(symbol)
        for kernel in self.kernels:
            self._kernels_named[kernel.unit.symbols[kernel.name]].append(kernel)
        # What one module only declares may be an alias or a kernel in another.
        for symbol in [*self.aliased, *self._kernels_named]:
            if self.copies.get(symbol) == []:
                del self.copies[symbol]

    def _build_graph(self) -> None:
        calls = self.calls
        for symbol, targets in self.aliased.items():
            calls.add_edges(symbol, (target for target in targets if target not in self._kernels_named))
        for unit in self.units:
            self._add_globals(unit)
        for symbol, copies in self.copies.items():
            if not copies and symbol in self._calling_back and not self.is_whole:
                # It may find a function's address in memory, as in the vtable of an object that it is given.
                calls.add_unknown_call(symbol)
            for unit, function in copies:
                self._add_function(unit, function, symbol)
                if function.is_shader:
                    calls.add_entry(symbol, "shader")
        for kernel in self.kernels:
            self._add_function(kernel.unit, kernel.function, kernel.symbol)
            calls.add_entry(kernel.symbol, "kernel")
        for symbol in [*self.copies, *self.aliased]:
            if not symbol.scope and self._is_function(symbol):
                calls.add_entry(symbol, "exported")
        self._notable = {
            symbol
            for symbol, copies in self.copies.items()
            if not copies or any(one.allocas or one.slice_obstacle or one.was_dead or one.assumes for _, one in copies)
        }
        self._filling = {symbol for symbol, copies in self.copies.items() if any(one.may_fill_lds for _, one in copies)}
        calls.finish(
            {*self._notable, *self._filling, *self._weak, *self.variables, *[ANY_FUNCTION] * (not self.is_whole)}
        )

    def _bases(self, symbol: Symbol) -> list[Symbol]:
        """The symbol, and all that it may stand for as an alias."""
        return reverse_postorder(symbol, lambda one: self.aliased.get(one, ())) if symbol in self.aliased else [symbol]

    def _is_function(self, symbol: Symbol) -> bool:
        return any(base in self.copies for base in self._bases(symbol))

    def _add_globals(self, unit: Unit) -> None:
        names = self.names[unit]
        for entity in unit.summary.globals:
            for name in entity.mentions:
                if name in names and (name in entity.flat_mentions or names[name][0].kind == "dynamic"):
                    what = "the flat address of" if name in entity.flat_mentions else "the address of the dynamic"
                    raise LowerError(
                        f"the initializer of @{entity.name} holds {what} LDS variable @{name}, "
                        "which exists only at run time; store it from a kernel instead"
                    )
                if name in names:
                    self.in_initializers.setdefault(names[name][0], entity.name)
                function = self._mention(unit, unit.symbols[entity.name], name)
                if function and entity.name in CONSTRUCTOR_LISTS:
                    self.calls.add_entry(function, "constructor")
                    self.constructors.setdefault(function, unit)

    def _mention(self, unit: Unit, source: Symbol, name: str) -> Symbol | None:
        """Records that `source` uses a name other than by calling it. Returns the symbol if it is a function's."""
        if found := self.names[unit].get(name):
            self.calls.add_edges(source, [found[0].symbol])
        elif (symbol := unit.symbols.get(name)) and self._is_function(symbol):
            self.calls.take_address(symbol)
            return symbol
        elif symbol and symbol not in self._kernels_named:
            self.calls.add_edges(source, [symbol])
        return None

    def _add_function(self, unit: Unit, function: FunctionSummary, symbol: Symbol) -> None:
        calls, names = self.calls, self.names[unit]
        called = [unit.symbols[name] for name in function.calls if name in unit.symbols and name not in names]
        calls.add_edges(symbol, [callee for callee in called if callee not in self._kernels_named])
        for callee in called:
            for base in self._bases(callee):
                for kernel in self._kernels_named.get(base, ()):
                    self._called_kernels[kernel] = symbol
        used = [*function.mentions, *[FRAME_SIZE] * (FRAME_SIZE in function.calls)]
        handed_out = [found for name in used if (found := self._mention(unit, symbol, name))]
        if handed_out and any(self.copies.get(callee) == [] for callee in called):
            calls.add_edges(symbol, handed_out)
        if function.calls_unknown:
            calls.add_unknown_call(symbol)
        for table, index in function.columns:
            calls.add_edges(symbol, [self._columns[unit, table][index]])
        for name in used if function.kernel is None else ():
            if name in names:
                self.users[names[name][0]].append(symbol)

    @cached_property
    def _columns(self) -> dict[tuple[Unit, str], list[Symbol]]:
        return {
            (unit, table.name): [Symbol(column.scope, column.name) for column in table.columns]
            for unit in self.units
            for table in unit.summary.tables
        }

    def _fill_in(self, kernel: Kernel) -> None:
        edges = self.calls.targets_of(kernel.symbol)
        # After inlining, a kernel may read a table itself.
        looked_up = {self._columns[kernel.unit, table][index] for table, index in kernel.function.columns}
        kernel.direct = [self.variables[edge] for edge in edges if edge in self.variables and edge not in looked_up]
        starts = (edge for edge in edges if edge not in self.variables or edge in looked_up)
        reached = self.calls.reach.of(starts)
        for symbol in sorted(reached):
            if variable := self.variables.get(symbol):
                kernel.indirect.append(variable)
            elif symbol in self._notable:
                (kernel.callees if self.copies[symbol] else kernel.undefined).append(symbol)
        kernel.may_call_outside = ANY_FUNCTION in reached or not reached.isdisjoint(self._weak)
        kernel.may_fill_lds = kernel.function.may_fill_lds or not reached.isdisjoint(self._filling)
        kernel.unseen = sorted(reached & self._unseen)
        # We promote nothing in two cases. The LDS of missing code could overlap the slices. And if no processor is
        # named, a kernel without LDS could be meant for tgsplit mode, in which it may have none.
        is_target_unknown = kernel.unit.summary.machine.is_guess and not kernel.unit.summary.processors
        if kernel.unseen or (is_target_unknown and not (kernel.direct or kernel.indirect)):
            kernel.summary = replace(kernel.summary, is_left_to_llc=True)
        kernel.may_call_outside |= bool(kernel.undefined)
        if kernel.may_call_outside and not self.is_whole:
            # The missing code may call back into this module, and must then find the kernel's own copy.
            known = set(kernel.indirect)
            own = (one for one in kernel.direct if one not in known and one.kind == "static")
            kernel.indirect += [one for one in own if not self.calls.open.isdisjoint(self.users[one])]

    def _check_constructors(self) -> None:
        """Refuses constructors that use LDS.

        llc calls them from kernels that it adds itself, which get no frame from us.
        """
        # LLVM's own pass can give them LDS, but only if we give no variable in the module an address.
        is_lowering = self.is_whole or any(kernel.variables for kernel in self.kernels)
        for constructor, unit in self.constructors.items():
            for symbol in sorted(self.calls.reach.of([constructor])):
                variable = self.variables.get(symbol)
                if variable and variable.kind in _NEEDING_ADDRESSES and is_lowering:
                    raise LowerError(
                        f"the global constructor or destructor @{constructor.name} in {unit.name} reaches the LDS "
                        f"variable @{variable.name}; call it from a kernel instead"
                    )

    def _check_called_kernels(self) -> None:
        """Refuses a call of a kernel that needs LDS, since it would run in the caller's frame.

        Direct calls within one module are gone by now: preparing the module sent them to an ordinary function.
        """
        for kernel, caller in self._called_kernels.items():
            if kernel.variables or kernel.function.allocas or kernel.callees:
                raise LowerError(
                    f"@{caller.name} calls the kernel @{kernel.name} from another module or indirectly, "
                    "and that kernel may need LDS of its own; move its body into a function that both call"
                )

    @cached_property
    def exported(self) -> Reach[Symbol]:
        """Tells which exported functions something reaches."""
        exported = {symbol for symbol in self.copies if not symbol.scope}
        return Reach(self.calls.graph, exported)

    def obstacle_to_slices(self, kernel: Kernel) -> Reason | None:
        """Why no alloca may move into the kernel's frame, by us or by llc."""
        functions = kernel.function, *self.bodies_called_by(kernel)
        if obstacle := next(filter(None, (function.slice_obstacle for function in functions)), None):
            return obstacle
        # A slice is indexed by the work-item's id. After inlining, LLVM may fold that id by the group size that any
        # function on the way to the callee states.
        for symbol in sorted(self._claiming.of([kernel.symbol])):
            if not all(function.group.holds_in(kernel.summary.shape) for _, function in self.copies[symbol]):
                return because("@{} calls a function that states another work-group size", kernel.name)
        return None

    @cached_property
    def _claiming(self) -> Reach[Symbol]:
        """Tells which functions a symbol reaches that state a work-group size and call other functions."""
        claiming = {
            symbol
            for symbol, copies in self.copies.items()
            if any(function.group != ANY_GROUP and function.calls_functions for _, function in copies)
        }
        return Reach(self.calls.graph, claiming)

    def bodies_called_by(self, kernel: Kernel) -> Iterator[FunctionSummary]:
        """Every module's copy of each of `kernel.callees`."""
        return (function for symbol in kernel.callees for _, function in self.copies[symbol])

    def witnesses(self, kernel: Kernel, barriers: tuple[int, ...]) -> Witnesses | None:
        """What explains the conflicts among a traced kernel's variables, once `barriers` are added."""
        if (trace := kernel.trace) is None:
            return None
        names = [self.names[kernel.unit][name][0].name for name in trace.variables]
        return Witnesses(trace, kernel.name, names, barriers)


class Paths:
    """The shortest chains of calls from a kernel. They are searched for only when one is asked for."""

    def __init__(self, program: Program, kernel: Kernel) -> None:
        self._program = program
        self._kernel = kernel

    @cached_property
    def _parents(self) -> dict[Symbol, Symbol]:
        return self._program.calls.reach.parents(self._kernel.symbol)

    def to(self, symbol: Symbol) -> tuple[str, ...]:
        """The kernel first, and last the function that names `symbol`."""
        path = []
        while symbol in self._parents:
            symbol = self._parents[symbol]
            path.append(symbol.name.removeprefix("#"))
        return tuple(reversed(path)) or (self._kernel.name,)
