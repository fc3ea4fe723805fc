"""The linked program: its kernels, its functions, and which variables each kernel reaches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ldslower.callgraph.reach import Reach
from ldslower.errors import LowerError
from ldslower.link.symbols import Symbol, Unit, resolve
from ldslower.link.variables import Variable, Variables
from ldslower.summary.model import FRAME_SIZE_INTRINSIC, FunctionSummary, KernelSummary, ModuleSummary

ANY_FUNCTION = Symbol("", "#an indirect call")
"""The callee of an indirect call whose targets are unknown. It calls every function whose address is taken."""
_CONSTRUCTOR_LISTS = ("llvm.global_ctors", "llvm.global_dtors")


@dataclass(eq=False)
class Kernel:
    """Each module's copy of a kernel is a kernel of its own."""

    unit: Unit
    function: FunctionSummary
    summary: KernelSummary
    symbol: Symbol
    direct: list[Variable] = field(default_factory=list)
    """Those that its own body names."""
    indirect: list[Variable] = field(default_factory=list)
    """Those that it reaches through functions or initializers."""
    callees: list[Symbol] = field(default_factory=list)
    """Of the functions that it reaches, those that have allocas or an obstacle to slices."""
    undefined: list[Symbol] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.function.name

    @cached_property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(self.direct + self.indirect))


class Program:
    def __init__(self, summaries: Sequence[ModuleSummary], whole: bool, align_dynamic: bool) -> None:
        self.units = resolve(summaries)
        self.is_whole = whole
        self._variables = Variables(self.units, align_dynamic)
        self.variables = self._variables.all
        self.names = self._variables.names
        self.kernels: list[Kernel] = []
        self.copies: dict[Symbol, list[tuple[Unit, FunctionSummary]]] = {}
        """Every function but the kernels, with those of its bodies that can end up in the program."""
        self.users: dict[Variable, list[Symbol]] = defaultdict(list)
        """The functions, kernels apart, that name each variable."""
        self.in_initializers: dict[Variable, str] = {}
        self.taken: set[Symbol] = set()
        self.edges: dict[Symbol, list[Symbol]] = defaultdict(list)
        self._collect_functions()
        for unit in self.units:
            self._add_globals(unit)
            for function in unit.summary.functions:
                if function.is_definition and function.name not in unit.overridden and function.kernel is None:
                    self._add_function(unit, function, unit.symbols[function.name])
        for kernel in self.kernels:
            self._add_function(kernel.unit, kernel.function, kernel.symbol)
        self.edges[ANY_FUNCTION] = sorted(self.taken)
        self.edges = dict(self.edges)
        marked = {
            symbol
            for symbol, found in self.copies.items()
            if not found or any(one.allocas or one.slice_obstacle for _, one in found)
        }
        self.reach = Reach(self.edges, marked | self.variables.keys())
        for kernel in self.kernels:
            self._fill_in(kernel)
        if whole:
            self._check_constructors()

    def _check_constructors(self) -> None:
        """llc calls them from kernels of its own making, which have no frame. They must not pass for dead code."""
        for unit in self.units:
            listed = (name for one in unit.summary.globals if one.name in _CONSTRUCTOR_LISTS for name in one.mentions)
            for name in listed:
                for symbol in sorted(self.reach.of([unit.symbols[name]])):
                    if symbol in self.variables and self.variables[symbol].kind in ("static", "dynamic", "barrier"):
                        raise LowerError(
                            f"the global constructor or destructor @{name} in {unit.name} reaches the LDS variable "
                            f"@{self.variables[symbol].name}; call it from a kernel instead"
                        )

    def _collect_functions(self) -> None:
        for unit in self.units:
            for function in unit.summary.functions:
                if function.kernel:
                    self.kernels.append(Kernel(unit, function, function.kernel, Symbol(unit.scope, function.name)))
                elif (symbol := unit.symbols[function.name]) not in self._variables.aliases:
                    copies = self.copies.setdefault(symbol, [])
                    if function.is_definition and function.name not in unit.overridden:
                        copies.append((unit, function))

    def _base(self, symbol: Symbol) -> Symbol:
        return self._variables.base_of(symbol)[0] if symbol in self._variables.aliases else symbol

    def _add_globals(self, unit: Unit) -> None:
        names = self.names[unit]
        for entity in unit.summary.globals:
            symbol = unit.symbols[entity.name]
            if symbol in self._variables.aliases and entity.name not in names:
                self.edges[symbol].append(self._variables.aliases[symbol][0])
            for name in entity.mentions:
                if name in names and (name in entity.flat_mentions or names[name][0].kind == "dynamic"):
                    what = "the flat address of" if name in entity.flat_mentions else "the address of the dynamic"
                    raise LowerError(
                        f"the initializer of @{entity.name} holds {what} LDS variable @{name}, "
                        "which exists only at run time; store it from a kernel instead"
                    )
                if name in names:
                    self.in_initializers.setdefault(names[name][0], entity.name)
                self._mention(unit, symbol, name)

    def _mention(self, unit: Unit, source: Symbol, name: str) -> Symbol | None:
        """Adds the edge for a name that is not called. Returns the function, if it is one."""
        if found := self.names[unit].get(name):
            self.edges[source].append(found[0].symbol)
        elif (symbol := unit.symbols.get(name)) and self._base(symbol) in self.copies:
            self.taken.add(symbol)
            return symbol
        elif symbol and not self._is_kernel(symbol):
            self.edges[source].append(symbol)
        return None

    @cached_property
    def _kernel_symbols(self) -> set[Symbol]:
        return {kernel.symbol for kernel in self.kernels}

    def _is_kernel(self, symbol: Symbol) -> bool:
        return self._base(symbol) in self._kernel_symbols

    def _add_function(self, unit: Unit, function: FunctionSummary, symbol: Symbol) -> None:
        edges, names = self.edges[symbol], self.names[unit]
        called = [unit.symbols[name] for name in function.calls if name in unit.symbols and name not in names]
        edges += (callee for callee in called if not self._is_kernel(callee))
        used = [*function.mentions, *(name for name in function.calls if name == FRAME_SIZE_INTRINSIC)]
        handed_out = [found for name in used if (found := self._mention(unit, symbol, name))]
        if handed_out and any(self.copies.get(callee) == [] for callee in called):
            edges += handed_out
        if function.calls_unknown:
            edges.append(ANY_FUNCTION)
        edges += (self._columns[unit, table][index] for table, index in function.columns)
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
        edges = dict.fromkeys(self.edges[kernel.symbol])
        # After inlining, a kernel may read a table itself.
        looked_up = {self._columns[kernel.unit, table][index] for table, index in kernel.function.columns}
        kernel.direct = [self.variables[edge] for edge in edges if edge in self.variables and edge not in looked_up]
        for symbol in sorted(self.reach.of(edge for edge in edges if edge not in self.variables or edge in looked_up)):
            if symbol in self.variables:
                kernel.indirect.append(self.variables[symbol])
            else:
                (kernel.callees if self.copies[symbol] else kernel.undefined).append(symbol)
        if kernel.undefined and not self.is_whole:
            # The missing code may call back into this module, and must then find the kernel's own copy.
            known = set(kernel.indirect)
            kernel.indirect += [
                variable
                for variable in kernel.direct
                if variable not in known
                and variable.kind == "static"
                and not self.open.isdisjoint(self.users[variable])
            ]

    @property
    def aliased(self) -> set[Symbol]:
        return {symbol for symbol in map(self._base, self._variables.aliases) if symbol in self.copies}

    @cached_property
    def reached(self) -> set[Symbol]:
        return self.reach.below(kernel.symbol for kernel in self.kernels)

    @cached_property
    def reached_by_shaders(self) -> set[Symbol]:
        shaders = [symbol for symbol, found in self.copies.items() if any(one.is_shader for _, one in found)]
        return self.reach.below(symbol for symbol in shaders if symbol not in self.reached)

    @cached_property
    def with_unknown_callers(self) -> set[Symbol]:
        """The functions that may run in a kernel whose frame this run does not lay out."""
        return self.open

    @cached_property
    def open(self) -> set[Symbol]:
        """The functions that code outside the program might come to call."""
        if self.is_whole:
            return self.reached_by_shaders
        exported = [symbol for symbol in self.edges if not symbol.scope and self._base(symbol) in self.copies]
        return self.reach.below([*exported, *self.taken.intersection(self.edges)]) | self.reached_by_shaders

    def paths(self, kernel: Kernel) -> "Paths":
        return Paths(self, kernel)


class Paths:
    """The shortest chains of calls from a kernel. They are searched for only when one is asked for."""

    def __init__(self, program: Program, kernel: Kernel) -> None:
        self._program = program
        self._kernel = kernel

    @cached_property
    def _parents(self) -> dict[Symbol, Symbol]:
        return self._program.reach.parents(self._kernel.symbol)

    def to(self, symbol: Symbol) -> tuple[str, ...]:
        """The kernel first, and last the function that names `symbol`."""
        path = []
        while symbol in self._parents:
            symbol = self._parents[symbol]
            path.append(symbol.name.removeprefix("#"))
        return tuple(reversed(path)) or (self._kernel.name,)
