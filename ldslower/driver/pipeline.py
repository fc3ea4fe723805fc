"""A whole lowering, from texts to texts: the steps in order, and the Python API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ldslower.amdgpu.backend import explaining_all
from ldslower.decisions import because
from ldslower.driver import steps
from ldslower.driver.attempts import ApplyAll, Attempts, Outcome, tuned
from ldslower.driver.locating import locating
from ldslower.driver.spreading import Spreading
from ldslower.driver.steps import Input, Lowered
from ldslower.driver.undoing import concluded, restrained
from ldslower.errors import LowerError, naming
from ldslower.formats.plans import ModulePlan
from ldslower.formats.summaries import ModuleSummary
from ldslower.formats.traces import TraceOf
from ldslower.layout.plan.model import Plan
from ldslower.layout.plan.planner import Hints
from ldslower.layout.plan.weighing import Spread, in_turn
from ldslower.layout.summary.summarize import tracer_for
from ldslower.options import Options
from ldslower.settings import Judging


@dataclass(frozen=True)
class Result:
    """The lowered module, the plan that it follows, and what the command would print as notes."""

    text: str
    plan: Plan
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ProgramResult:
    """As `Result`, with each lowered module under the name that it was given."""

    texts: Mapping[str, str]
    plan: Plan
    notes: tuple[str, ...]


def lower(text: str, options: Options | None = None) -> Result:
    """Lays out the LDS of one module of IR text. Raises `LowerError` for bad input."""
    result = lower_modules({"module": text}, options)
    return Result(result.texts["module"], result.plan, result.notes)


def lower_modules(texts: Mapping[str, str], options: Options | None = None) -> ProgramResult:
    """Lays out the LDS of modules that will be linked together, given by their file names."""
    outcome = run_in_process(texts, options or Options())
    lowered = {name: outcome.modules[name].text for name in texts}
    return ProgramResult(lowered, outcome.planned.plan, outcome.planned.notes)


def run_in_process(
    texts: Mapping[str, str], options: Options, kind: type[Input] = Input, processes: int = 1
) -> Outcome:
    """With `processes` above 1 it may fork, which only a command of our own may do."""
    inputs = {name: kind(name, text, options) for name, text in texts.items()}
    return with_relayout(inputs, _run_inputs(inputs, options, processes), options)


def with_relayout(inputs: Mapping[str, Input], outcome: Outcome, options: Options) -> Outcome:
    """Improves on the outcome of these inputs, if the options ask for that."""
    if not options.relayout:
        return outcome
    with explaining_all(texts_of(inputs), options):
        return _best_remapped(inputs, outcome, options)


def _best_remapped(inputs: Mapping[str, Input], plain: Outcome, options: Options) -> Outcome:
    """Lowers the modules again with remapped variables, until `Trials` accepts a result. This imports NumPy."""
    from ldslower.relayout.trials import Trials

    trials = Trials(plain.planned.program, {name: one.analyses for name, one in inputs.items()}, options)
    measuring = replace(options, verify="llc", min_occupancy=None)
    outcome = plain
    try:
        if options.verify != "llc" and trials.propose(plain.planned.plan):
            plain = _run_inputs(inputs, measuring)
        # Each trial that fails rules out a remap, so this ends.
        while relaid := trials.propose(plain.planned.plan):
            trial = _run_inputs(
                {**inputs, **{name: inputs[name].with_prepared(one) for name, one in relaid.items()}}, measuring
            )
            if trials.judge(plain.planned.plan, trial.planned.plan):
                outcome = replace(trial, relaid=relaid)
                break
    except LowerError as error:
        cause = str(error).splitlines()[0]
        outcome = outcome.with_notes([f"--relayout changes nothing, because its trial fails: {cause}"])
        trials.give_up(because("its trial fails: {}", cause))
    return outcome.with_kernels(map(trials.explained, outcome.planned.plan.kernels))


def texts_of(inputs: Mapping[str, Input]) -> dict[str, str]:
    """Each under the name that its errors get. A lone module needs none."""
    return {name if len(inputs) > 1 else "": one.text for name, one in inputs.items()}


def summaries_of(inputs: Mapping[str, Input], with_traces: bool) -> list[ModuleSummary]:
    summaries = []
    for name, found in inputs.items():
        with naming(name, len(inputs) > 1):
            summaries.append(found.summarize(with_traces=with_traces))
    return summaries


def _run_inputs(inputs: Mapping[str, Input], options: Options, processes: int = 1) -> Outcome:
    summaries = summaries_of(inputs, with_traces=False)
    tracers = {summary.name: tracer_for(inputs[summary.name].analyses, summary) for summary in summaries}

    def apply_all(plans: Sequence[ModulePlan], options: Options) -> list[Lowered]:
        lowered = []
        for plan in plans:
            with naming(plan.name, len(inputs) > 1):
                lowered.append(inputs[plan.name].apply(plan, options))
        return lowered

    with explaining_all(texts_of(inputs), options), locating(inputs.values):
        spread = Spreading([one.analyses.module for one in inputs.values()], processes)
        return run(summaries, options, apply_all, tracers, spread)


def run(
    summaries: Sequence[ModuleSummary],
    options: Options,
    apply_all: ApplyAll,
    tracers: Mapping[str, TraceOf] | None = None,
    spread: Spread = in_turn,
) -> Outcome:
    attempts = Attempts(summaries, options, apply_all, tracers, spread)
    first = attempts.make(Hints())
    outcome, judging = first, Judging.of(options)
    if options.tune:
        # A kernel that gains nothing within its budget may yet gain within a larger one.
        outcome = tuned(restrained(first, attempts, needs_gain=False), attempts)
    outcome = concluded(first, restrained(outcome, attempts, judging.needs_gain), attempts, judging)
    if any(summary.is_lowered for summary in summaries):
        steps.audit_second_run({name: one.text for name, one in outcome.modules.items()}, summaries[0].machine)
    check_occupancy(outcome.planned.plan, options.min_occupancy)
    return outcome


def check_occupancy(plan: Plan, least: int | None) -> None:
    lines = []
    for kernel in plan.kernels:
        measured = kernel.llc_output and kernel.llc_output.occupancy
        if least and (reached := min(kernel.occupancy, measured or kernel.occupancy)) < least:
            lds = f"{kernel.size + kernel.dynamic_size} bytes of LDS"
            lines.append(
                f"  @{kernel.name} has {reached}, with {'its registers' if reached < kernel.occupancy else lds}"
            )
    if lines:
        raise LowerError("\n".join([f"these kernels fall below an occupancy of {least}:", *lines]))
