"""`report`, and the main command's `--report`. Both describe the one run that lowers the modules."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ldslower.amdgpu.backend import explaining_all, llvm_for
from ldslower.driver import pipeline, steps
from ldslower.driver.attempts import Outcome
from ldslower.driver.locating import sources_of
from ldslower.driver.lowering import Written, read
from ldslower.driver.steps import Input, Lowered
from ldslower.errors import LowerError, naming
from ldslower.formats import triton
from ldslower.formats.plans import ModulePlan
from ldslower.formats.report import Bounded, Report, render_json
from ldslower.ir.names import valid_text
from ldslower.layout.plan.model import Plan
from ldslower.layout.plan.planner import Hints
from ldslower.options import Options
from ldslower.report.build import build_report, bytes_over_limit
from ldslower.report.forms import Form
from ldslower.report.launch_bounds import tighter_bound, with_bounds
from ldslower.report.measure import Measured, measure
from ldslower.report.triton import in_tritons_terms
from ldslower.toolchain import files, storage, unpacking
from ldslower.toolchain.assembly import Compiled
from ldslower.toolchain.files import display_name

_NOT_LOWERED = "there is none while a kernel is over its limit"


def report(paths: Sequence[str], output: str, form: Form, options: Options) -> None:
    """A kernel over its limit, or below `min_occupancy`, is an error only once the report is out."""
    least, options = options.min_occupancy, replace(options, min_occupancy=None)
    program = unpacking.program_in(paths, options)
    with naming(display_name(paths[0]), len(program.modules) == len(paths) == 1):
        texts = {one.name: one.text for one in program.modules}
        described, plan = describe(texts, program.options(options), triton.entry_of(paths[0]))
    described = replace(described, notes=(*map(valid_text, program.notes), *described.notes))
    for_terminal = output == files.STANDARD_STREAM and sys.stdout.isatty()
    storage.write_all({output: render(described, form, for_terminal)})
    _check_limits(plan)
    pipeline.check_occupancy(plan, least)


def describe(texts: Mapping[str, str], options: Options, entry: triton.Entry | None = None) -> tuple[Report, Plan]:
    """The modules are taken as linked. A report writes no code, so it may leave out the callees that are missing."""
    options = replace(entry.options_as_compiled(options) if entry else options, no_lds_in="*")
    if options.compare:
        options = replace(options, verify="llc")
    inputs = {name: Input(name, text, options) for name, text in texts.items()}
    with explaining_all(pipeline.texts_of(inputs), options):
        outcome, failures = _dry_run(inputs, options)
        figures = dict.fromkeys(texts, Measured(Compiled("", entry.figures(), frozenset()))) if entry else failures
        described = _describe(outcome, inputs, figures, options)
        return in_tritons_terms(described, entry) if entry else described, outcome.planned.plan


def of_lowering(written: Written, paths: Sequence[str], form: Form, options: Options) -> bytes:
    planned, named = written.outcome.planned, storage.by_file_name(paths)
    inputs, unverified = {}, {}
    for plan, data in zip(planned.modules, written.contents.values(), strict=True):
        text = read(named[plan.name], options) if written.source is None else written.source
        inputs[plan.name] = Input.for_plan(text, plan, options)
        if options.compare and written.outcome.modules[plan.name].compiled is None:
            lowered = data if isinstance(data, str) else files.decode(data, options.llc)
            unverified[plan.name] = measure(llvm_for(plan.machine, options), lowered)
    with explaining_all({name: one.text for name, one in inputs.items()}, options):
        described = _describe(written.outcome, inputs, unverified, options)
    return render(described, form, for_terminal=False)


def _dry_run(inputs: Mapping[str, Input], options: Options) -> tuple[Outcome, dict[str, Measured]]:
    """Lowers without writing, and goes on where llc refuses a module or a kernel does not fit.

    Also says, for each module whose output has no figures, why not.
    """
    summaries, failures = pipeline.summaries_of(inputs, with_traces=True), {}

    def only_planned() -> Outcome:
        hints = Hints(may_exceed_limit=True)
        return Outcome(steps.plan(summaries, options, hints), {}, hints)

    def apply(plan: ModulePlan, options: Options) -> Lowered:
        with naming(plan.name, len(inputs) > 1):
            try:
                return inputs[plan.name].apply(plan, options)
            except LowerError as error:
                failures[plan.name] = Measured(error=str(error))
                return inputs[plan.name].apply(plan, replace(options, verify="none"))

    if options.verify != "llc" and not options.tune and not options.relayout:
        # Only llc's figures can change the first plan, so nothing needs to be lowered.
        return only_planned(), {}
    try:
        outcome = pipeline.run(summaries, options, lambda plans, options: [apply(plan, options) for plan in plans])
    except LowerError:
        outcome = only_planned()
        if not any(map(bytes_over_limit, outcome.planned.plan.kernels)):
            raise
        return outcome, dict.fromkeys(inputs, Measured(error=_NOT_LOWERED))
    return pipeline.with_relayout(inputs, outcome, options), failures


def _describe(
    outcome: Outcome, inputs: Mapping[str, Input], unverified: Mapping[str, Measured], options: Options
) -> Report:
    """`unverified` stands in for the outputs that the lowering did not compile."""
    inputs = {**inputs, **{name: inputs[name].with_prepared(one) for name, one in outcome.relaid.items()}}
    before, after = {}, dict(unverified)
    for plan in outcome.planned.modules:
        lowered = outcome.modules.get(plan.name)
        if lowered and lowered.compiled:
            after[plan.name] = Measured(lowered.compiled)
        if lowered and lowered.baseline:
            before[plan.name] = lowered.baseline
        elif options.compare:
            before[plan.name] = inputs[plan.name].measure(plan, options)
    described = build_report(outcome.planned, options, sources_of(inputs.values()), before, after)
    texts = {name: one.text for name, one in inputs.items()}
    return _with_tighter_bounds(described, outcome.planned.plan, texts, options)


def _with_tighter_bounds(described: Report, plan: Plan, texts: Mapping[str, str], options: Options) -> Report:
    """Lowers and compiles once more, with each kernel's bound set to the largest group that it is launched with."""
    measured = (kernel for kernel, shown in zip(plan.kernels, described.kernels, strict=True) if shown.llc_output)
    bounds = {(one.module, one.name): items for one in measured if (items := tighter_bound(one, options))}
    if not bounds:
        return described
    bounded = {
        module: with_bounds(text, {name: items for (home, name), items in bounds.items() if home == module})
        for module, text in texts.items()
    }
    try:
        outcome = pipeline.run_in_process(bounded, replace(options, verify="llc", min_occupancy=None))
    except LowerError:
        # The report is of the code as it is, which does not depend on this.
        return described
    figures = {(one.module, one.name): one.llc_output for one in outcome.planned.plan.kernels}
    kernels = []
    for kernel, shown in zip(plan.kernels, described.kernels, strict=True):
        items, found = bounds.get((kernel.module, kernel.name)), figures.get((kernel.module, kernel.name))
        kernels.append(replace(shown, if_bounded=Bounded(items, found)) if items and found else shown)
    return replace(described, kernels=tuple(kernels))


def render(report: Report, form: Form, for_terminal: bool) -> bytes:
    if form == "json":
        return render_json(report).encode()
    if form == "html":
        from ldslower.report.page import render_html

        return render_html(report).encode()
    from ldslower.report.terminal import render_text

    return render_text(report, for_terminal).encode()


def _check_limits(plan: Plan) -> None:
    lines = [
        f"  @{kernel.name} is {over} bytes over its limit of {kernel.limit}"
        for kernel in plan.kernels
        if (over := bytes_over_limit(kernel))
    ]
    if lines:
        raise LowerError("\n".join(["these kernels need more LDS than they may have:", *lines]))
