"""`report`, and the main command's `--report`. Both describe the one run that lowers the modules."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ldslower.amdgpu.backend import explaining_all, llvm_for
from ldslower.analysis.module import Analyses
from ldslower.driver import pipeline, steps
from ldslower.driver.locating import sources_of
from ldslower.driver.lowering import Written
from ldslower.driver.steps import Input, Lowered
from ldslower.errors import LowerError, naming
from ldslower.formats.plans import ModulePlan
from ldslower.formats.report import Report
from ldslower.ir.names import valid_text
from ldslower.layout.plan.model import Plan
from ldslower.layout.plan.planner import Hints, Planned
from ldslower.options import Options
from ldslower.report.build import build_report, bytes_over_limit
from ldslower.report.forms import Form
from ldslower.report.measure import Measured, measure
from ldslower.toolchain import files, storage, unpacking
from ldslower.toolchain.files import display_name

_NOT_LOWERED = "there is none while a kernel is over its limit"


def report(paths: Sequence[str], output: str, form: Form, options: Options) -> None:
    """A kernel over its limit, or below `min_occupancy`, is an error only once the report is out."""
    least, options = options.min_occupancy, replace(options, min_occupancy=None)
    program = unpacking.program_in(paths, options)
    with naming(display_name(paths[0]), len(program.modules) == len(paths) == 1):
        described, plan = describe({one.name: one.text for one in program.modules}, program.options(options))
    described = replace(described, notes=(*map(valid_text, program.notes), *described.notes))
    for_terminal = output == files.STANDARD_STREAM and sys.stdout.isatty()
    storage.write_all({output: render(described, form, for_terminal)})
    _check_limits(plan)
    pipeline.check_occupancy(plan, [kernel.llc_output for kernel in plan.kernels], least)


def describe(texts: Mapping[str, str], options: Options) -> tuple[Report, Plan]:
    """The modules are taken as linked. A report writes no code, so it may leave out the callees that are missing."""
    options = replace(options, no_lds_in="*")
    if options.compare:
        options = replace(options, verify="llc")
    inputs = {name: Input(name, text, options) for name, text in texts.items()}
    with explaining_all({name if len(texts) > 1 else "": text for name, text in texts.items()}, options):
        run = _DryRun(inputs, options)
        planned, modules = run.plan_and_lower()
        return _describe(planned, _as_planned(inputs, run.relaid), modules, run.failures, options), planned.plan


def of_lowering(written: Written, paths: Sequence[str], form: Form, options: Options) -> bytes:
    planned, named = written.outcome.planned, storage.by_file_name(paths)
    inputs, unverified = {}, {}
    for plan, data in zip(planned.modules, written.contents.values(), strict=True):
        text = _read(named[plan.name], options) if written.source is None else written.source
        inputs[plan.name] = Input.for_plan(text, plan, options)
        if options.compare and written.outcome.modules[plan.name].compiled is None:
            lowered = data if isinstance(data, str) else files.decode(data, options.llc)
            unverified[plan.name] = measure(llvm_for(plan.machine, options), lowered)
    with explaining_all({name: one.text for name, one in inputs.items()}, options):
        described = _describe(
            planned, _as_planned(inputs, written.outcome.relaid), written.outcome.modules, unverified, options
        )
    return render(described, form, for_terminal=False)


def _as_planned(inputs: Mapping[str, Input], relaid: Mapping[str, Analyses]) -> dict[str, Input]:
    return {name: one.with_prepared(relaid[name]) if name in relaid else one for name, one in inputs.items()}


class _DryRun:
    """A lowering that writes nothing, and goes on where llc refuses a module or a kernel does not fit."""

    def __init__(self, inputs: Mapping[str, Input], options: Options) -> None:
        self._inputs = inputs
        self._options = options
        self.failures: dict[str, Measured] = {}
        """Why a module's output has no figures."""
        self.relaid: Mapping[str, Analyses] = {}

    def plan_and_lower(self) -> tuple[Planned, Mapping[str, Lowered]]:
        summaries, options = [], self._options
        for name, one in self._inputs.items():
            with naming(name, len(self._inputs) > 1):
                summaries.append(one.summarize())
        if options.verify != "llc" and not options.tune and not options.relayout:
            # Without llc's figures, nothing could make a lowering plan again.
            return steps.plan(summaries, options, Hints(may_exceed_limit=True)), {}
        try:
            outcome = pipeline.run(summaries, options, self._apply_all)
        except LowerError:
            planned = steps.plan(summaries, options, Hints(may_exceed_limit=True))
            if not any(map(bytes_over_limit, planned.plan.kernels)):
                raise
            self.failures = dict.fromkeys(self._inputs, Measured(error=_NOT_LOWERED))
            return planned, {}
        outcome = pipeline.with_relayout(self._inputs, outcome, options)
        self.relaid = outcome.relaid
        return outcome.planned, outcome.modules

    def _apply_all(self, plans: Sequence[ModulePlan], options: Options) -> list[Lowered]:
        return [self._apply(plan, options) for plan in plans]

    def _apply(self, plan: ModulePlan, options: Options) -> Lowered:
        with naming(plan.name, len(self._inputs) > 1):
            try:
                return self._inputs[plan.name].apply(plan, options)
            except LowerError as error:
                self.failures[plan.name] = Measured(error=str(error))
                return self._inputs[plan.name].apply(plan, replace(options, verify="none"))


def _describe(
    planned: Planned,
    inputs: Mapping[str, Input],
    modules: Mapping[str, Lowered],
    unverified: Mapping[str, Measured],
    options: Options,
) -> Report:
    """`unverified` stands in for the outputs that the lowering did not compile."""
    before, after = {}, dict(unverified)
    for plan in planned.modules:
        lowered = modules.get(plan.name)
        if lowered and lowered.compiled:
            after[plan.name] = Measured(lowered.compiled.kernels)
        if lowered and lowered.baseline:
            before[plan.name] = lowered.baseline
        elif options.compare:
            before[plan.name] = inputs[plan.name].measure(plan, options)
    return build_report(planned, options, sources_of(inputs.values()), before, after)


def _read(path: str, options: Options) -> str:
    with naming(display_name(path)):
        return storage.read_module(path, options.llc)


def render(report: Report, form: Form, for_terminal: bool) -> bytes:
    if form == "json":
        from ldslower.formats.report import render_json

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
