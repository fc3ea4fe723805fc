"""`report`, and the main command's `--report`."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ldslower.driver import pipeline, steps, storage
from ldslower.driver.attempts import Outcome
from ldslower.driver.lowering import Written
from ldslower.driver.pipeline import naming
from ldslower.driver.steps import Input
from ldslower.driver.verify import explaining_all, llvm_for
from ldslower.errors import LowerError
from ldslower.ir import files
from ldslower.ir.files import display_name
from ldslower.options import Options
from ldslower.plan.model import Plan
from ldslower.plan.planner import Hints, Planned
from ldslower.report.build import build_report, bytes_over_limit
from ldslower.report.forms import Form
from ldslower.report.measure import Measured, measure
from ldslower.report.model import Report

_NOT_LOWERED = Measured(error="there is none while a kernel is over its limit")


def report(paths: Sequence[str], output: str, form: Form, compare: bool, options: Options) -> None:
    """A kernel over its limit, or below `min_occupancy`, is an error only once the report is out."""
    texts = {name: _read(path, options) for name, path in storage.by_file_name(paths).items()}
    least, options = options.min_occupancy, replace(options, min_occupancy=None, verify="none")
    outputs = dict.fromkeys(texts, _NOT_LOWERED) if compare else {}
    with naming(display_name(paths[0]), len(paths) == 1):
        planned = _plan(texts, options)
        if (compare or options.tune) and not any(map(bytes_over_limit, planned.plan.kernels)):
            outcome = pipeline.run_in_process(texts, options)
            lowered = {name: module.text for name, module in outcome.modules.items()}
            planned, outputs = outcome.planned, _measure_outputs(outcome, lowered, options)
    inputs = _measure(planned, texts if compare else {}, options)
    for_terminal = output == files.STANDARD_STREAM and sys.stdout.isatty()
    storage.write_all({output: _render(build_report(planned, options, inputs, outputs), form, for_terminal)})
    _check_limits(planned.plan)
    figures = [outputs.get(kernel.module, Measured()).kernels.get(kernel.name) for kernel in planned.plan.kernels]
    pipeline.check_occupancy(planned.plan, figures, least)


def of_lowering(written: Written, paths: Sequence[str], form: Form, compare: bool, options: Options) -> bytes:
    outcome, given, lowered = written.outcome, {}, {}
    if compare:
        named = storage.by_file_name(paths)
        for plan, data in zip(outcome.planned.modules, written.contents.values(), strict=True):
            module = outcome.modules[plan.name]
            given[plan.name] = _read(named[plan.name], options) if written.source is None else written.source
            if module.compiled is None:
                lowered[plan.name] = data if isinstance(data, str) else files.decode(data, options.llc)
    inputs, outputs = _measure(outcome.planned, given, options), _measure_outputs(outcome, lowered, options)
    return _render(build_report(outcome.planned, options, inputs, outputs), form, for_terminal=False)


def _read(path: str, options: Options) -> str:
    with naming(display_name(path)):
        return storage.read_module(path, options.llc)


def _plan(texts: Mapping[str, str], options: Options) -> Planned:
    is_several, summaries = len(texts) > 1, []
    for name, text in texts.items():
        with naming(name, is_several):
            summaries.append(Input(name, text, options).summarize())
    with explaining_all({name if is_several else "": text for name, text in texts.items()}, options):
        return steps.plan(summaries, options, Hints(may_exceed_limit=True))


def _measure(planned: Planned, texts: Mapping[str, str], options: Options) -> dict[str, Measured]:
    plans = [plan for plan in planned.modules if plan.name in texts]
    return {plan.name: measure(llvm_for(plan.machine, options), texts[plan.name]) for plan in plans}


def _measure_outputs(outcome: Outcome, texts: Mapping[str, str], options: Options) -> dict[str, Measured]:
    """Compiles those of `texts` that the lowering did not."""
    known = {name: Measured(one.compiled.kernels) for name, one in outcome.modules.items() if one.compiled}
    return known | _measure(outcome.planned, {name: text for name, text in texts.items() if name not in known}, options)


def _render(report: Report, form: Form, for_terminal: bool) -> bytes:
    if form == "json":
        from ldslower.report.document import render_json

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
