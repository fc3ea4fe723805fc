"""The last resort: the modules stay as they came, and LLVM's own pass lays out their LDS.

That pass takes a whole module or nothing, and a link may merge modules. So it is all kernels of all modules, or none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.formats.plans import KernelEdit, ModulePlan
from ldslower.formats.summaries import FunctionSummary
from ldslower.layout.link.program import Kernel, Program
from ldslower.layout.link.symbols import Unit
from ldslower.layout.plan.guard import obstacle_to_llc
from ldslower.layout.plan.model import KernelPlan, Plan
from ldslower.layout.plan.planner import Planned
from ldslower.settings import Judging
from ldslower.toolchain.assembly import Compiled, Figures


@dataclass(frozen=True)
class LeftToLlvm(ModulePlan):
    """The plan of a module that is not lowered. Only llc's figures can lead to it, so no plan file holds one."""


def left_plan(plan: ModulePlan) -> LeftToLlvm:
    return LeftToLlvm(
        plan.name,
        plan.digest,
        plan.machine,
        plan.distribute,
        plan.super_align,
        kernels=tuple(KernelEdit(edit.name, 0, is_exact=False, departs=False) for edit in plan.kernels),
        prepared_digest=plan.prepared_digest,
        launches=plan.launches,
        late_launches=plan.late_launches,
    )


def left_whole(planned: Planned, figures: Sequence[Figures], note: str) -> Planned:
    """The plan with every module left to LLVM. All that is then known of a kernel's layout is llc's figures."""
    kernels = tuple(
        KernelPlan(
            one.name,
            one.module,
            one.shape,
            size=found.lds or 0,
            lower_bound=min(one.lower_bound, found.lds or 0),
            budget=max(one.budget, found.lds or 0),
            limit=one.limit,
            placements=(),
            uses_dynamic=one.uses_dynamic,
            dynamic_size=one.dynamic_size,
            llc_input=found,
            llc_output=found,
        )
        for one, found in zip(planned.plan.kernels, figures, strict=True)
    )
    plan = Plan(kernels, distributed=planned.plan.distributed, is_left_to_llvm=True)
    return replace(planned, plan=plan, modules=tuple(map(left_plan, planned.modules)), notes=(note,))


def why_not_left(planned: Planned, judging: Judging) -> str:
    """Why llc alone would not do what the user asked, or might make wrong code, as far as the summaries tell."""
    program = planned.program
    if not judging.may_leave_to_llvm:
        return "the options ask for a layout of ldslower's"
    if any(decision.done for decision in planned.plan.distributed):
        return "llc would not share out its copies"
    if any(unit.summary.is_lowered for unit in program.units):
        return "the input was lowered before"
    if program.in_initializers or any(one.zero_tags for one in program.variables.values()):
        return "llc cannot lower the initializers"
    edits = (edit for module in planned.modules for edit in module.kernels)
    reasons = (_risk_to(program, kernel, edit) for kernel, edit in zip(program.kernels, edits, strict=True))
    return next(filter(None, reasons), "")


def why_not_as_compiled(planned: Planned, compiled: dict[str, Compiled | None]) -> str:
    """Why llc alone would not do what the user asked, or makes wrong code, as far as its output tells."""
    for module in planned.modules:
        found = compiled[module.name]
        if found is None:
            return "llc alone cannot compile the input"
        if traps := found.traps.difference(module.unreached, module.traps, module.left_alone):
            return f"llc alone puts a trap into @{min(traps)}"
    for kernel, plan in zip(planned.program.kernels, planned.plan.kernels, strict=True):
        found = compiled[plan.module]
        figures = found.kernels.get(plan.name) if found else None
        if figures is None or figures.lds is None:
            return f"llc gives no figures for kernel @{plan.name}"
        if figures.lds < sum(one.size for one in kernel.variables if one.kind == "static"):
            return f"llc alone leaves out a variable of kernel @{plan.name}"
        if figures.lds + plan.dynamic_size > plan.limit:
            return f"llc alone takes kernel @{plan.name} over its limit of {plan.limit} bytes"
    return ""


def _risk_to(program: Program, kernel: Kernel, edit: KernelEdit) -> str:
    if edit.needs_guard and (obstacle := obstacle_to_llc(program, kernel)):
        return f"llc must not promote the allocas of kernel @{kernel.name}, as {obstacle}"
    if not kernel.variables and not kernel.summary.has_lds_arguments:
        return ""
    if any(one.kind == "barrier" or one.address is not None for one in kernel.variables):
        return f"LLVM's pass is not safe with the pins or named barriers of kernel @{kernel.name}"
    reached = program.calls.reach.below([kernel.symbol])
    bodies = [(kernel.unit, kernel.function), *(copy for one in reached for copy in program.copies.get(one, ()))]
    if any(function.may_fill_lds for _, function in bodies):
        return f"LLVM's pass can cost the direct-to-LDS loads of kernel @{kernel.name} their waits"
    if kernel.indirect and any(unit is not kernel.unit for unit, _ in bodies):
        return f"kernel @{kernel.name} reaches LDS through functions, and some are in another module"
    is_by_pointer = not program.calls.reached_through_pointers.isdisjoint(one.symbol for one in kernel.indirect)
    if is_by_pointer or (kernel.indirect and not program.aliased.keys().isdisjoint(reached)):
        return f"LLVM's pass can miss what kernel @{kernel.name} reaches through a pointer or an alias"
    if not _names_dynamic_lds_plainly(program, bodies):
        return f"LLVM's pass is not safe with the way in which kernel @{kernel.name} names dynamic LDS"
    return ""


def _names_dynamic_lds_plainly(program: Program, bodies: Sequence[tuple[Unit, FunctionSummary]]) -> bool:
    """Is dynamic LDS named by one declaration at most?

    LLVM reorders the accesses through two names, and tells a callee that the frame's size is 0.
    """
    names = {
        (unit, name)
        for unit, function in bodies
        for name in (*function.mentions, *function.calls)
        if name in program.names[unit] and program.names[unit][name][0].kind == "dynamic"
    }
    return len(names) < 2 and not any(
        name == FRAME_SIZE or any(one.name == name and one.is_definition for one in unit.summary.globals)
        for unit, name in names
    )
