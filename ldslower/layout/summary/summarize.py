"""Summarises one module."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ldslower.amdgpu import target
from ldslower.amdgpu.intrinsics import FRAME_SIZE, UNKNOWN, intrinsic_named
from ldslower.amdgpu.target import Machine, Shape
from ldslower.analysis.instructions import has_direct_loads
from ldslower.analysis.module import Analyses
from ldslower.callgraph.calls import computed_calls
from ldslower.decisions import Decision, Reason
from ldslower.errors import LowerError
from ldslower.formats import records
from ldslower.formats.allocas import ANY_GROUP
from ldslower.formats.records import tag_of
from ldslower.formats.summaries import (
    FunctionSummary,
    GlobalSummary,
    KernelSummary,
    ModuleSummary,
    Storage,
    StorageKind,
)
from ldslower.formats.traces import Trace, TraceOf
from ldslower.ir import types
from ldslower.ir.entities import Function, Variable
from ldslower.ir.values import base_and_offset
from ldslower.layout.summary.alignment import needed_alignments
from ldslower.layout.summary.earlier import Earlier, confirm_launch, is_lowered
from ldslower.overlay.selection import TURNED_OFF, TraceSelection
from ldslower.promote.candidates import Candidates
from ldslower.promote.obstacles import Obstacles, group_claim
from ldslower.settings import Summarizing


def summarize(
    analyses: Analyses,
    name: str,
    machine: Machine,
    settings: Summarizing,
    distributed: tuple[Decision, ...] = (),
    with_traces: bool = True,
) -> ModuleSummary:
    """Without traces, the planner must be given a `tracer_for` the summary."""
    module = analyses.module
    records.check_version(module)
    defined = [function for function in module.functions.values() if function.is_definition]
    named = {function.attributes.get("target-cpu") or "" for function in defined}
    if "" in named and not machine.is_guess:
        named.add(machine.processor)
    processors = tuple(sorted(named - {""}))
    summary = ModuleSummary(name, "", machine, processors, settings.distribute, settings.super_align)
    if any(function.is_kernel and "sanitize_address" in function.attributes for function in defined):
        return replace(summary, is_sanitized=True)
    summarizer = _Summarizer(analyses, machine, settings, with_traces)
    functions = tuple(
        summarizer.function(function)
        for function in module.functions.values()
        if not intrinsic_named(function.name) or function.is_definition
    )
    return replace(
        summary,
        globals=summarizer.globals,
        functions=functions,
        tables=tuple(summarizer.earlier.tables.values()),
        distributed=distributed,
        shared_layouts=records.shared_layouts(module),
        is_lowered=is_lowered(module),
        taken_for_dynamic=records.listed_under(module, records.DYNAMIC),
        removed_zeroed=records.listed_under(module, records.REMOVED_ZEROED),
    )


def tracer_for(analyses: Analyses, summary: ModuleSummary) -> TraceOf:
    """Traces a kernel when the planner asks. That spares the many kernels which have nothing to gain."""
    selection = TraceSelection(analyses, _free_variables(summary.globals))
    shapes = {function.name: function.kernel.shape for function in summary.functions if function.kernel}
    return cache(lambda name: selection.trace(analyses.module.functions[name], shapes[name]))


def _free_variables(globals: Sequence[GlobalSummary]) -> dict[str, tuple[str, int]]:
    """Each name for a variable that has no address yet, with the variable's own name and its size."""
    free = {
        summary.name: (summary.name, summary.storage.size)
        for summary in globals
        if summary.storage and summary.storage.kind == "static" and summary.storage.address is None
    }
    aliases = {summary.name: summary.alias_of[0] for summary in globals if summary.alias_of}
    for name, base in aliases.items():
        for _ in aliases:
            if base not in aliases:
                break
            base = aliases[base]
        if base in free:
            free[name] = free[base]
    return free


class _Summarizer:
    """Summarises the globals of one module at once, and its functions one by one."""

    def __init__(self, analyses: Analyses, machine: Machine, settings: Summarizing, with_traces: bool) -> None:
        module = self.module = analyses.module
        self.bodies = analyses.bodies
        self._aligns = needed_alignments(analyses, settings.super_align)
        self.machine = machine
        self.settings = settings
        self.earlier = Earlier(module, tag_of([*module.variables, *module.functions]))
        self.globals = tuple(
            self._global(variable)
            for variable in module.variables.values()
            if not variable.is_only_metadata and variable.name not in self.earlier.tables
        )
        self._known = {summary.name for summary in self.globals} | {FRAME_SIZE}
        self._known.update(
            name for name, found in module.functions.items() if found.is_definition or not intrinsic_named(name)
        )
        self._selection = TraceSelection(analyses, _free_variables(self.globals)) if with_traces else None
        self._candidates = Candidates(analyses)
        self._obstacles = Obstacles(analyses.pointers, machine)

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
        return Storage(
            kind,
            type.size,
            self._aligns.get(name, variable.align),
            states_align=bool(variable.tail.align),
            address=variable.address,
            zeroed=has_value,
            members=members,
            zero_tag=tag,
            recorded_as=self.earlier.recorded_as(variable),
            type_align=type.align,
        )

    def function(self, function: Function) -> FunctionSummary:
        if not function.is_definition:
            calls_back = self._may_call_back(function.name)
            return FunctionSummary(function.name, function.linkage, is_definition=False, may_call_back=calls_back)
        computed = computed_calls(function, self.bodies)
        known = [reference for reference in function.references if reference.name in self._known]
        calls = [found.name for found in known if found.called] + [
            name for name in computed.targets if name in self._known and self._may_be_callee(name)
        ]
        mentions = dict.fromkeys(found.name for found in known if not found.called)
        needs_shape = function.is_kernel or function.may_hold_alloca
        shape = target.shape_for(self.machine, function.attributes, function.required_sizes) if needs_shape else None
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
            allocas=self._candidates.of(function, shape, self.machine, self.settings.promote) if shape else (),
            kernel=self._kernel(function, shape) if shape and function.is_kernel else None,
            slice_obstacle=self._obstacles.of(function),
            may_fill_lds=has_direct_loads(function),
            assumes=_tags(function.attributes.get(records.ASSUMES_ATTRIBUTE, "")),
            was_dead=records.DEAD_ATTRIBUTE in function.attributes,
            refuses_calls=records.is_wrapper(function.attributes),
            group=ANY_GROUP if function.is_kernel else group_claim(function, self.machine),
            may_call_back=any(self._may_call_back(name) for name in function.called_names if intrinsic_named(name)),
        )

    def _may_call_back(self, name: str) -> bool:
        declaration = self.module.functions.get(name)
        attributes = declaration.attributes if declaration else {}
        if not attributes and (intrinsic := intrinsic_named(name)):
            # LLVM gives an intrinsic its attributes even if the text states none, and our own output relies on that.
            return intrinsic is UNKNOWN or intrinsic.aborts
        return "nocallback" not in attributes

    def _may_be_callee(self, name: str) -> bool:
        """A kernel's address can only be launched, since no indirect call has its calling convention."""
        variable, function = self.module.variables.get(name), self.module.functions.get(name)
        return variable.is_alias if variable else function is not None and not function.is_kernel

    def _kernel(self, kernel: Function, shape: Shape) -> KernelSummary:
        identifier = self.module.metadata.integers(kernel.attachment(records.KERNEL_ID))
        budget = kernel.attributes.get(records.BUDGET_ATTRIBUTE, "")
        confirm_launch(kernel, self.machine)
        trace: Trace | Reason | None = None if self.settings.overlay else TURNED_OFF
        if self._selection and self.settings.overlay:
            trace = self._selection.trace(kernel, shape)
        routes = kernel.attributes.get(records.ROUTES_ATTRIBUTE)
        return KernelSummary(
            shape,
            tuple(target.declared_frame(kernel.attributes)),
            identifier[0] if identifier else None,
            self.earlier.frames[kernel.name],
            int(budget) if budget.isdecimal() else None,
            any(parameter.type.space == types.LDS for parameter in kernel.parameters),
            trace if isinstance(trace, Trace) else None,
            None if isinstance(trace, Trace) else trace,
            _tags(kernel.attributes.get(records.CLEARED_ATTRIBUTE, "")),
            records.FIXED_SIZE_ATTRIBUTE in kernel.attributes,
            None if routes is None else _tags(routes),
            records.LEFT_TO_LLC_ATTRIBUTE in kernel.attributes,
        )


def _tags(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, listed.split(",")))
