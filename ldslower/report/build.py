"""Makes the report of a plan."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ldslower.amdgpu.patterns import setting_for
from ldslower.decisions import Decision
from ldslower.ir.files import display_name
from ldslower.ir.names import demangled, plain, valid_text
from ldslower.link.program import Kernel, Program
from ldslower.options import Options
from ldslower.plan.model import KernelPlan
from ldslower.plan.planner import Planned
from ldslower.report.measure import Measured
from ldslower.report.model import KernelReport, ModuleReport, NextStep, Report
from ldslower.report.variables import describe_variables


def build_report(
    planned: Planned, options: Options, inputs: Mapping[str, Measured], outputs: Mapping[str, Measured]
) -> Report:
    """`inputs` and `outputs` hold what llc made of the modules that it was asked about, by their names."""
    program, modules, kernels = planned.program, [], []
    measured = {unit: (inputs.get(unit.name, Measured()), outputs.get(unit.name, Measured())) for unit in program.units}
    for unit, (before, after) in measured.items():
        errors = before.error and valid_text(before.error), after.error and valid_text(after.error)
        modules.append(ModuleReport(_module_name(unit.name), *errors, _decisions(unit.summary.distributed)))
    for kernel, plan in zip(program.kernels, planned.plan.kernels, strict=True):
        kernels.append(_kernel(program, kernel, plan, options, *measured[kernel.unit]))
    notes = tuple(map(valid_text, planned.notes))
    return Report(bool(inputs), planned.plan.lookups, notes, tuple(modules), tuple(kernels))


def bytes_over_limit(plan: KernelPlan) -> int:
    return max(0, plan.size + plan.dynamic_size - plan.limit)


def _kernel(
    program: Program, kernel: Kernel, plan: KernelPlan, options: Options, before: Measured, after: Measured
) -> KernelReport:
    variables, over = describe_variables(program, kernel, plan), bytes_over_limit(plan)
    return KernelReport(
        name=plain(plan.name),
        demangled=demangled(plan.name),
        module=_module_name(plan.module),
        processor=plan.shape.processor_name,
        work_items=plan.shape.most_items,
        size=plan.size,
        dynamic_size=setting_for(plan.name, options.dynamic_sizes) if plan.uses_dynamic else 0,
        is_exact=plan.is_exact,
        lower_bound=plan.lower_bound,
        budget=min(plan.budget, max(0, plan.limit - plan.dynamic_size)),
        limit=plan.limit,
        over_limit=over,
        occupancy=0 if over else plan.occupancy,
        next_step=_next_step(plan),
        phases=1 + max((phase for one in variables for phase in one.phases or ()), default=0),
        added_barriers=len(plan.inserted_barriers),
        llc_input=before.kernels.get(plan.name),
        llc_output=after.kernels.get(plan.name),
        variables=variables,
        allocas=_decisions(_without_name(decision, plan.name) for decision in plan.allocas),
    )


def _next_step(plan: KernelPlan) -> NextStep | None:
    total = plan.size + plan.dynamic_size
    step = plan.limit if bytes_over_limit(plan) else plan.shape.next_step(total)
    return None if step is None else NextStep(plan.shape.occupancy(step), total - step)


def _without_name(decision: Decision, kernel: str) -> Decision:
    """The reader knows which kernel this is, and its mangled name can fill a screen."""
    reason = decision.reason
    for following in " '":
        reason = reason.replace(f"kernel @{kernel}{following}", f"the kernel{following}")
    return replace(decision, reason=reason)


def _module_name(name: str) -> str:
    return valid_text(display_name(name))


def _decisions(decisions: Iterable[Decision]) -> tuple[Decision, ...]:
    return tuple(replace(one, function=demangled(one.function), subject=plain(one.subject)) for one in decisions)
