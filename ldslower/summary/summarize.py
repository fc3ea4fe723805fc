"""Summarises one module."""

from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from math import isqrt

from ldslower import records, target
from ldslower.callgraph.reach import Reach
from ldslower.decisions import Decision
from ldslower.errors import LowerError
from ldslower.flow.pointers import Pointers
from ldslower.flow.steps import Trace
from ldslower.flow.tracer import Tracer
from ldslower.ir import types
from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module
from ldslower.ir.values import base_and_offset
from ldslower.options import Options
from ldslower.promote.candidates import Candidates
from ldslower.summary.calls import computed_calls
from ldslower.summary.earlier import Earlier
from ldslower.summary.model import (
    FRAME_SIZE_INTRINSIC,
    FunctionSummary,
    GlobalSummary,
    KernelSummary,
    ModuleSummary,
    Storage,
    StorageKind,
    tag_of,
)
from ldslower.target import Machine, Shape

_PAIRS_OF_VARIABLES = 500_000
"""Reuse weighs every pair of a kernel's variables, so the more kernels a module has, the fewer are traced in each."""
_MANY_VARIABLES = 64
_NOT_SEPARATED = "no barrier or branch lies between their accesses"
_SEPARATORS = ("barrier", "label")
"""A function whose text has neither word has no barrier and no branch."""


def summarize(
    module: Module,
    bodies: Bodies,
    name: str,
    machine: Machine,
    options: Options,
    distributed: tuple[Decision, ...] = (),
) -> ModuleSummary:
    records.check_version(module)
    defined = [function for function in module.functions.values() if function.is_definition]
    named = {function.attributes.get("target-cpu") or "" for function in defined}
    if "" in named and not machine.is_guess:
        named.add(machine.processor)
    processors = tuple(sorted(named - {""}))
    for processor in processors:
        target.processor_named(processor)
    summary = ModuleSummary(name, "", machine, processors, options.distribute, options.super_align)
    if any(function.is_kernel and "sanitize_address" in function.attributes for function in defined):
        return replace(summary, is_sanitized=True)
    summarizer = _Summarizer(module, bodies, machine, options)
    functions = tuple(
        summarizer.function(function)
        for function in module.functions.values()
        if not _is_built_in(function.name) or function.is_definition
    )
    tables = tuple(summarizer.earlier.tables.values())
    summary = replace(summary, shared_layouts=records.shared_layouts(module))
    return replace(summary, globals=summarizer.globals, functions=functions, tables=tables, distributed=distributed)


def _is_built_in(name: str) -> bool:
    return name.startswith(("llvm.", "ldslower.lifetime."))


class _Summarizer:
    def __init__(self, module: Module, bodies: Bodies, machine: Machine, options: Options) -> None:
        self.module = module
        self.bodies = bodies
        self.machine = machine
        self.options = options
        self.earlier = Earlier(module, tag_of([*module.variables, *module.functions]))
        self.globals = tuple(
            self._global(variable)
            for variable in module.variables.values()
            if not variable.is_only_metadata and variable.name not in self.earlier.tables
        )
        self._known = {summary.name for summary in self.globals} | {FRAME_SIZE_INTRINSIC}
        self._known.update(
            name for name, found in module.functions.items() if found.is_definition or not _is_built_in(name)
        )
        self._free = self._free_variables()
        kernels = sum(function.is_kernel for function in module.functions.values())
        self._most_variables = min(max(isqrt(_PAIRS_OF_VARIABLES // max(kernels, 1)), 8), 256)
        pointers = Pointers(module, bodies)
        self._tracer = Tracer(pointers, {name: base for name, (base, _) in self._free.items()})
        self._candidates = Candidates(pointers)

    def _global(self, variable: Variable) -> GlobalSummary:
        names = variable.name, variable.linkage, variable.is_definition, variable.in_comdat
        if variable.is_lds:
            return GlobalSummary(*names, storage=self._storage(variable))
        initializer = variable.tail.initializer if variable.references else None
        if initializer is None:
            return GlobalSummary(*names)
        if variable.is_alias:
            base, offset = base_and_offset(initializer)
            if base.kind != "global":
                raise LowerError(f"the alias @{variable.name} is not a constant offset from a global")
            return GlobalSummary(*names, alias_of=(base.name, offset))
        flat = [
            name
            for value in initializer.walk()
            if value.kind == "expression"
            and value.name == "addrspacecast"
            and value.operands[0].type.space == types.LDS
            for name in value.globals()
        ]
        mentions = tuple(dict.fromkeys(initializer.globals()))
        return GlobalSummary(*names, mentions=mentions, flat_mentions=tuple(dict.fromkeys(flat)))

    def _storage(self, variable: Variable) -> Storage:
        type, initializer, name = variable.tail.type, variable.tail.initializer, variable.name
        if not type.sized:
            raise LowerError(f"the LDS variable @{name} has a type without a size")
        kind: StorageKind = "barrier" if type.is_named_barrier else "static"
        if type.size == 0:
            kind = "guard" if name.startswith(records.GUARD) else "dynamic"
        elif variable.is_constant:
            return Storage("constant", type.size, variable.align)
        if variable.address is None and variable.attachment("absolute_symbol") and kind != "dynamic":
            raise LowerError(f"the !absolute_symbol of @{name} must allow one address, as in !{{i32 64, i32 65}}")
        has_value = initializer is not None and not initializer.is_undefined and type.size > 0
        if initializer is not None and has_value and not initializer.is_all_zeros:
            held = "".join(f" (it holds the address of @{other})" for other in initializer.globals()[:1])
            raise LowerError(f"the LDS variable @{name} has an initializer{held}, which the hardware does not provide")
        members = tuple(self.earlier.members.get(name, ()))
        mark = variable.attachment(records.ZEROED)
        tag = "".join(map(str, self.module.metadata.fields(mark))) if mark else ""
        states_align = bool(variable.tail.align)
        return Storage(kind, type.size, variable.align, states_align, variable.address, has_value, members, tag)

    def _free_variables(self) -> dict[str, tuple[str, int]]:
        """Each name for a variable that has no address yet, with the variable's own name and its size."""
        free = {
            summary.name: (summary.name, summary.storage.size)
            for summary in self.globals
            if summary.storage and summary.storage.kind == "static" and summary.storage.address is None
        }
        aliases = {summary.name: summary.alias_of[0] for summary in self.globals if summary.alias_of}
        for name, base in aliases.items():
            for _ in aliases:
                if base not in aliases:
                    break
                base = aliases[base]
            if base in free:
                free[name] = free[base]
        return free

    def function(self, function: Function) -> FunctionSummary:
        if not function.is_definition:
            return FunctionSummary(function.name, function.linkage, is_definition=False)
        computed = computed_calls(function, self.bodies)
        known = [reference for reference in function.references if reference.name in self._known]
        calls = [found.name for found in known if found.called] + [
            name for name in computed.targets if name in self._known and not self._is_data(name)
        ]
        mentions = dict.fromkeys(found.name for found in known if not found.called)
        shape = self._shape(function) if function.is_kernel or function.may_hold_alloca else None
        return FunctionSummary(
            function.name,
            function.linkage,
            is_definition=True,
            in_comdat=function.in_comdat,
            is_shader=function.is_shader,
            is_always_inlined="alwaysinline" in function.attributes,
            calls=tuple(dict.fromkeys(calls)),
            mentions=tuple(name for name in mentions if not self.bodies.is_debug_only(function, name)),
            columns=self.earlier.columns_read_by(function, self.bodies) if self.earlier.tables else (),
            calls_unknown=computed.has_unknown,
            has_computed_call=computed.has_any or any(name in self.module.variables for name in calls),
            allocas=self._candidates.of(function, shape, self.machine, self.options.promote) if shape else (),
            kernel=self._kernel(function, shape) if shape and function.is_kernel else None,
            slice_obstacle=self._candidates.obstacle_to_slices(function, self.machine),
        )

    def _is_data(self, name: str) -> bool:
        variable = self.module.variables.get(name)
        return variable is not None and not variable.is_alias

    def _shape(self, function: Function) -> Shape:
        return target.shape_for(self.machine, function.attributes, function.required_sizes)

    def _kernel(self, kernel: Function, shape: Shape) -> KernelSummary:
        identifier = self.module.metadata.integers(kernel.attachment(records.KERNEL_ID))
        budget = kernel.attributes.get(records.BUDGET_ATTRIBUTE, "")
        trace = self._trace(kernel, shape)
        return KernelSummary(
            shape,
            tuple(target.declared_frame(kernel.attributes)),
            identifier[0] if identifier else None,
            self.earlier.frames[kernel.name],
            int(budget) if budget.isdecimal() else None,
            any(parameter.type.space == types.LDS for parameter in kernel.parameters),
            trace if isinstance(trace, Trace) else None,
            "" if isinstance(trace, Trace) else trace,
            tuple(filter(None, kernel.attributes.get(records.CLEARED_ATTRIBUTE, "").split(","))),
        )

    def _trace(self, kernel: Function, shape: Shape) -> Trace | str:
        """Traces a kernel where bytes could be saved; otherwise says why not."""
        if not self.options.overlay:
            return "reuse is turned off"
        if len(self._free) < 2:
            return "the kernel's other variables belong to other modules or have addresses already"
        # Without a barrier or a branch only a new barrier could help, and that is for variables that cost occupancy.
        least_worth_a_barrier = 0 if self._most_variables >= _MANY_VARIABLES else shape.budget(0) + 1
        if not self._has_separators and self._largest_total < least_worth_a_barrier:
            return _NOT_SEPARATED
        reached = self._local_reach.of(self._local_edges(kernel))
        sizes = dict(self._free[name] for name in reached if name in self._free)
        if len(sizes) < 2:
            return "the kernel's other variables are used from other modules or have addresses already"
        total = sum(sizes.values())
        is_worth_a_barrier = len(sizes) <= self._most_variables and total >= least_worth_a_barrier
        if not is_worth_a_barrier and reached.isdisjoint(f"#{word}" for word in _SEPARATORS):
            return _NOT_SEPARATED
        granule, largest = shape.processor.granule, max(sizes.values())
        is_same_allocation = types.round_up(total, granule) == types.round_up(largest, granule)
        if kernel.is_large and is_same_allocation and shape.occupancy(total) == shape.occupancy(largest):
            return "the kernel is large, and sharing could not save it a granule"
        return self._tracer.trace(kernel, shape, sizes, self._most_variables)

    @cached_property
    def _has_separators(self) -> bool:
        return any(function.may_contain(word) for function in self.module.functions.values() for word in _SEPARATORS)

    @cached_property
    def _largest_total(self) -> int:
        """The most bytes that the traced variables of any kernel can have."""
        return sum(nlargest(self._most_variables, (size for _, size in self._free.values())))

    def _local_edges(self, function: Function) -> list[str]:
        edges = [found.name for found in function.references if found.called or found.name in self._free]
        return edges + [f"#{word}" for word in _SEPARATORS if function.may_contain(word)]

    @cached_property
    def _local_reach(self) -> Reach[str]:
        functions = self.module.functions.values()
        edges = {function.name: self._local_edges(function) for function in functions if not function.is_kernel}
        return Reach(edges, {*self._free, *(f"#{word}" for word in _SEPARATORS)})
