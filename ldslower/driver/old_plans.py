"""Checks a plan of format version 1 against a new summary of its module, and mends its dynamic LDS.

Such a plan does not say which prepared text its positions refer to, and the release that made it had faults.
"""

from collections.abc import Iterator
from dataclasses import replace

from ldslower.check.sharing import sharing_fault
from ldslower.formats.plans import KernelEdit, ModulePlan
from ldslower.formats.summaries import ModuleSummary
from ldslower.graphs import reverse_postorder
from ldslower.ir.entities import REPLACEABLE_LINKAGES


def doubts_about(plan: ModulePlan, summary: ModuleSummary) -> Iterator[str]:
    """Each thing that the plan relies on, and that the summary does not confirm."""
    for rule in (_sharing, _slices, _alignments, _calls):
        yield from rule(plan, summary)


def _sharing(plan: ModulePlan, summary: ModuleSummary) -> Iterator[str]:
    traces = {function.name: function.kernel.trace for function in summary.functions if function.kernel}
    for edit in plan.kernels:
        trace = traces[edit.name]
        if not {step.position for step in (trace.steps if trace else ())}.issuperset(edit.barriers):
            yield f"the barriers that it adds to @{edit.name} are in safe places"
        for index in edit.structs:
            for name, others in plan.structs[index].overlapping().items():
                if sharing_fault(trace, name, others, edit.barriers):
                    yield f"@{name} may share bytes with @{others[0]} in @{edit.name}"


def _slices(plan: ModulePlan, summary: ModuleSummary) -> Iterator[str]:
    functions = {function.name: function for function in summary.functions}
    for slices in plan.slices:
        function = functions[slices.function]
        sizes = {alloca.name: alloca.size for alloca in function.allocas if not alloca.obstacle}
        for slot in slices.slots:
            if function.slice_obstacle or sizes.get(slot.alloca) != slot.size:
                yield f"%{slot.alloca} of @{function.name} may move to LDS"


def _alignments(plan: ModulePlan, summary: ModuleSummary) -> Iterator[str]:
    stored = {one.name: one.storage for one in summary.globals if one.storage}
    addresses = [(one.name, struct.address + one.offset) for struct in plan.structs for one in struct.members]
    addresses += ((one.name, one.address) for one in plan.fixed)
    mentions = {function.name: function.mentions for function in summary.functions}
    for edit in plan.kernels:
        dynamic = (name for name in mentions[edit.name] if name in stored and stored[name].kind == "dynamic")
        addresses += ((name, edit.size) for name in dynamic)
    for name, address in addresses:
        if name in stored and address % stored[name].align:
            yield f"@{name} is aligned well enough at {address}"


def _calls(plan: ModulePlan, summary: ModuleSummary) -> Iterator[str]:
    """The plan must give LDS to every function that a kernel reaches, and put no trap behind an alias."""
    functions = {function.name: function for function in summary.functions}
    known = {*plan.pins, *(one.name for one in (*plan.in_functions, *plan.everywhere))}
    known.update(one.name for one in plan.fixed)
    static = {one.name for one in summary.globals if one.storage and one.storage.kind == "static"}
    kernels = [edit.name for edit in plan.kernels]
    reached = reverse_postorder(
        "", lambda name: filter(functions.__contains__, functions[name].calls) if name else kernels
    )
    for function in (functions[name] for name in reached[1:] if name not in kernels):
        # The link may have replaced a weak function.
        if function.linkage not in REPLACEABLE_LINKAGES and static.intersection(function.mentions) - known:
            yield f"@{function.name} can find its LDS"
    for alias in summary.globals:
        if alias.alias_of and alias.alias_of[0] in plan.traps:
            yield f"nothing reaches @{alias.alias_of[0]} through the alias @{alias.name}"


def with_safe_dynamic_addresses(plan: ModulePlan, summary: ModuleSummary) -> ModulePlan:
    """Version 1 left the user's symbol for dynamic LDS in kernels that call functions."""
    functions = {function.name: function for function in summary.functions}
    aligns = {one.name: one.storage.align for one in summary.globals if one.storage and one.storage.kind == "dynamic"}

    def mended(edit: KernelEdit) -> KernelEdit:
        kernel = functions[edit.name]
        names = [name for name in kernel.mentions if name in aligns]
        if edit.dynamic_align or not names or not kernel.calls_functions:
            return edit
        offsets = tuple((name, 0) for name in names)
        return replace(edit, dynamic_align=max(map(aligns.__getitem__, names)), dynamic_names=offsets)

    return replace(plan, kernels=tuple(map(mended, plan.kernels)))
