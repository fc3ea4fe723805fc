"""Makes the report of a plan."""

import math
from collections.abc import Mapping
from dataclasses import replace

from ldslower.amdgpu.occupancy import Residency
from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import COMMON_GROUP
from ldslower.decisions import Decision
from ldslower.formats.report import (
    AllocaReport,
    Attained,
    Banks,
    DecisionReport,
    KernelReport,
    ModuleReport,
    NextStep,
    RelayoutReport,
    Report,
)
from ldslower.ir.names import demangled, plain, valid_text
from ldslower.layout.link.program import Kernel, Program
from ldslower.layout.plan.model import KernelPlan
from ldslower.layout.plan.planner import Planned
from ldslower.options import Options
from ldslower.report.banks import banks_of
from ldslower.report.measure import Measured
from ldslower.report.races import races_of
from ldslower.report.sources import Sources
from ldslower.report.variables import describe_variables
from ldslower.toolchain.assembly import Figures
from ldslower.toolchain.files import display_name


def build_report(
    planned: Planned,
    options: Options,
    sources: Sources,
    inputs: Mapping[str, Measured],
    outputs: Mapping[str, Measured],
) -> Report:
    """`inputs` and `outputs` hold what llc made of the modules that it was asked about, by their names."""
    program, modules, kernels, banks, races = planned.program, [], [], {}, {}
    measured = {unit: (inputs.get(unit.name, Measured()), outputs.get(unit.name, Measured())) for unit in program.units}
    for unit, (before, after) in measured.items():
        errors = before.error and valid_text(before.error), after.error and valid_text(after.error)
        distribution = tuple(_decision(one, sources, unit.name, None) for one in unit.summary.distributed)
        modules.append(ModuleReport(_module_name(unit.name), *errors, distribution))
        banks[unit] = banks_of(sources.modules[unit.name], unit.summary.machine, options)
        races[unit] = races_of(sources.modules[unit.name], options)
    for kernel, plan in zip(program.kernels, planned.plan.kernels, strict=True):
        before, after = measured[kernel.unit]
        plan = replace(plan, llc_input=before.kernels.get(plan.name), llc_output=after.kernels.get(plan.name))
        described = _kernel(program, kernel, plan, options, sources, banks[kernel.unit].get(plan.name))
        kernels.append(replace(described, races=races[kernel.unit].get(plain(plan.name))))
    notes = tuple(map(valid_text, planned.notes))
    return Report(options.compare, planned.plan.lookups, notes, tuple(modules), tuple(kernels))


def bytes_over_limit(plan: KernelPlan) -> int:
    return max(0, plan.size + plan.dynamic_size - plan.limit)


def _kernel(
    program: Program, kernel: Kernel, plan: KernelPlan, options: Options, sources: Sources, banks: Banks | None
) -> KernelReport:
    variables, over, shape = describe_variables(program, kernel, plan, sources), bytes_over_limit(plan), plan.shape
    dynamic_size = setting_for(plan.name, options.dynamic_sizes) if plan.uses_dynamic else 0
    is_launch_known = shape.sizes is not None or shape.fewest_items == shape.most_items
    attained = _attained(plan, math.prod(shape.sizes) if shape.sizes else shape.most_items, dynamic_size)
    may_be_smaller = not is_launch_known and shape.fewest_items <= COMMON_GROUP < shape.most_items
    return KernelReport(
        name=plain(plan.name),
        demangled=demangled(plan.name),
        source=sources.modules[plan.module].function(plan.name),
        module=_module_name(plan.module),
        processor=shape.processor_name,
        work_items=shape.most_items,
        is_launch_known=is_launch_known,
        size=plan.size,
        dynamic_size=dynamic_size,
        is_exact=plan.is_exact,
        lower_bound=plan.lower_bound,
        budget=min(plan.budget, max(0, plan.limit - plan.dynamic_size)),
        limit=plan.limit,
        over_limit=over,
        occupancy=0 if over else plan.occupancy,
        next_step=attained.next_step if attained else None,
        attained=attained,
        attained_if_smaller=_attained(plan, COMMON_GROUP, dynamic_size) if may_be_smaller else None,
        phases=1 + max((phase for one in variables for phase in one.phases or ()), default=0),
        added_barriers=len(plan.inserted_barriers),
        departure=plan.departure or None,
        llc_input=plan.llc_input,
        llc_output=plan.llc_output,
        banks=banks,
        relayout=_relayout(plan, sources),
        variables=variables,
        allocas=tuple(_alloca(decision, plan, sources) for decision in plan.allocas),
    )


def _attained(plan: KernelPlan, items: int, dynamic_size: int | None) -> Attained | None:
    if not plan.shape.processor.is_known:
        return None
    figures = plan.llc_output or Figures(None, None, None)
    counts_registers = figures.vgprs is not None
    if over := bytes_over_limit(plan):
        step = NextStep(Residency(plan.shape, items, plan.limit, None).waves, over)
        return Attained(items, 0, ("lds",), False, step)
    total = (figures.lds or plan.size) + plan.dynamic_size
    residency = Residency(plan.shape, items, total, figures)
    # While the launch adds an unknown amount, no number of freed bytes is known to help.
    found = None if dynamic_size is None else residency.next_step
    next_step = found and NextStep(occupancy=found[1], bytes_to_free=total - found[0])
    return Attained(items, residency.waves, residency.limited_by, counts_registers, next_step)


def _decision(decision: Decision, sources: Sources, module: str, kernel: str | None) -> DecisionReport:
    reason = sources.worded(decision.why, module, kernel, {})
    return DecisionReport(
        demangled(decision.function), plain(decision.subject.removeprefix("@")), decision.done, reason
    )


def _alloca(decision: Decision, plan: KernelPlan, sources: Sources) -> AllocaReport:
    module = sources.defining(decision.function, plan.module)
    source = module.alloca(decision.function, decision.subject) if module else None
    return AllocaReport(**vars(_decision(decision, sources, plan.module, plan.name)), source=source)


def _relayout(plan: KernelPlan, sources: Sources) -> RelayoutReport | None:
    if (found := plan.relayout) is None:
        return None
    decisions = tuple(_decision(one, sources, plan.module, plan.name) for one in found.variables)
    return RelayoutReport(found.cycles_before, found.cycles_after, decisions)


def _module_name(name: str) -> str:
    return valid_text(display_name(name))
