"""The main command: one module to a file, or several to a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ldslower.driver import pipeline
from ldslower.driver.attempts import Outcome
from ldslower.driver.locating import locating
from ldslower.driver.steps import Input, Lowered
from ldslower.errors import naming
from ldslower.formats.plans import ModulePlan
from ldslower.formats.summaries import ModuleSummary
from ldslower.options import Options
from ldslower.toolchain import cores, storage
from ldslower.toolchain.files import display_name


@dataclass(frozen=True)
class Written:
    """A finished lowering, and the files that it is to write."""

    outcome: Outcome
    contents: dict[str, storage.Content]
    """By path. Nothing is on disk yet."""
    source: str | None = None
    """The text of a lone input, which may have come from a stream that cannot be read again."""


def read(path: str, options: Options) -> str:
    with naming(display_name(path)):
        return storage.read_module(path, options.llc)


def lower_one(path: str, output: str, as_text: bool, options: Options) -> Written:
    with naming(display_name(path)):
        name, source = Path(path).name, storage.read_module(path, options.llc)
        outcome = pipeline.run_in_process({name: source}, options, processes=cores.usable())
        data = storage.module_content(outcome.modules[name].text, output, as_text, options.llc)
        return Written(outcome, {output: data}, source)


def summarize_file(options: Options, job: tuple[str, str]) -> ModuleSummary:
    name, path = job
    with naming(display_name(path)):
        return Input(name, storage.read_module(path, options.llc), options).summarize(with_digest=True)


def apply_to_file(
    options: Options, as_text: bool, is_audited: bool, job: tuple[str, str, ModulePlan]
) -> tuple[Lowered, storage.Content]:
    """The text is left out of the result unless an audit needs it, as it would be copied between processes."""
    path, output, plan = job
    with naming(display_name(path)):
        found = Input.for_plan(storage.read_module(path, options.llc), plan, options)
        lowered = found.apply(found.confirmed(plan), options)
        data = storage.module_content(lowered.text, output, as_text, options.llc)
        return lowered if is_audited or lowered.was_lowered else replace(lowered, text=""), data


def lower_many(paths: Sequence[str], folder: str, as_text: bool, options: Options, processes: int) -> Written:
    from ldslower.toolchain.parallel import run_all

    named = storage.by_file_name(paths)
    if options.relayout:
        return _lower_in_process(named, folder, as_text, options)
    summaries = run_all(partial(summarize_file, options), list(named.items()), processes, "Reading")
    is_audited = any(summary.is_lowered for summary in summaries)
    encoded: dict[ModulePlan, storage.Content] = {}

    def apply_all(plans: Sequence[ModulePlan], options: Options) -> list[Lowered]:
        jobs = [(named[plan.name], plan.name, plan) for plan in plans]
        results = run_all(partial(apply_to_file, options, as_text, is_audited), jobs, processes, "Writing")
        encoded.update((plan, data) for plan, (_, data) in zip(plans, results, strict=True))
        return [lowered for lowered, _ in results]

    with locating(lambda: [Input(name, read(path, options), options) for name, path in named.items()]):
        outcome = pipeline.run(summaries, options, apply_all)
    return Written(outcome, {str(Path(folder, plan.name)): encoded[plan] for plan in outcome.planned.modules})


def _lower_in_process(named: Mapping[str, str], folder: str, as_text: bool, options: Options) -> Written:
    """The trials of `--relayout` need all modules at hand."""
    outcome = pipeline.run_in_process({name: read(path, options) for name, path in named.items()}, options)
    contents: dict[str, storage.Content] = {}
    for plan in outcome.planned.modules:
        text = outcome.modules[plan.name].text
        with naming(display_name(named[plan.name])):
            contents[str(Path(folder, plan.name))] = storage.module_content(text, plan.name, as_text, options.llc)
    return Written(outcome, contents)
