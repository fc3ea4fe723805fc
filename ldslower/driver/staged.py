"""`summarize`, `plan` and `apply`: the steps of a lowering as separate commands, for build systems."""

import glob
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ldslower.amdgpu.backend import STUMBLES
from ldslower.driver import pipeline, steps, stored
from ldslower.driver.lowering import apply_to_file, summarize_file
from ldslower.errors import LowerError, naming
from ldslower.formats.files import PLAN, SUMMARY
from ldslower.formats.plans import PlanFile
from ldslower.formats.summaries import ModuleSummary
from ldslower.layout.plan.notes import worse_note
from ldslower.layout.plan.planner import Hints, Planned
from ldslower.options import Options
from ldslower.toolchain import storage
from ldslower.toolchain.files import display_name


def summarize(path: str, output: str, options: Options) -> None:
    storage.write_all({output: SUMMARY.encode(summarize_file(options, (Path(path).name, path)))})


def plan(paths: Sequence[str], folder: str, previous: str | None, options: Options) -> Planned:
    summaries = []
    for path in paths:
        with naming(display_name(path)):
            summaries.append(SUMMARY.decode(storage.read_bytes(path)))
            if Path(summaries[-1].name).name != summaries[-1].name:
                raise LowerError("the module's name in it is not a file name; make it with `ldslower summarize`")
    digests = {(summary.name, summary.digest) for summary in summaries}
    # Modules of one name are told apart by the folders of their summaries.
    places = [str(Path(path).parent / summary.name) for path, summary in zip(paths, summaries, strict=True)]
    if len(set(places)) == len(places):
        summaries = [replace(one, name=name) for one, name in zip(summaries, storage.by_file_name(places), strict=True)]
    # On a first build there is no previous plan yet.
    earlier = [Path(previous, summary.name + stored.PLAN_SUFFIX) for summary in summaries] if previous else []
    remedy = "delete it, or run once without --previous"
    hints = stored.hints_from([_read_plan(str(path), remedy) for path in earlier if path.exists()], summaries)
    with _trusting("a summary does not agree with itself; run `ldslower summarize` again"):
        try:
            planned = _plan_within_limits(summaries, options, hints)
        except LowerError:
            if not hints.addresses:
                raise
            # The holes between old addresses must not fail a build that a clean one would pass.
            planned = _plan_within_limits(summaries, options, Hints())
    written = stored.encode_plans(planned)
    storage.write_all({str(Path(folder, name)): data for name, data in written.items()}, folder)
    for path in _superseded(Path(folder), digests, written):
        Path(path).unlink(missing_ok=True)
    return planned


def _superseded(folder: Path, digests: Collection[tuple[str, str]], written: Collection[str]) -> Iterator[str]:
    """The earlier plans for these very modules, under the names that they had with other namesakes.

    `digests` has each module's file name, with the digest of its text.
    """
    for path in sorted(folder.glob(f"*{stored.PLAN_SUFFIX}")):
        parts = path.name.removesuffix(stored.PLAN_SUFFIX).split(storage.FOLDER_MARK)
        names = {storage.FOLDER_MARK.join(parts[start:]) for start in range(len(parts))}
        if path.name not in written and any(name in names for name, _ in digests):
            with suppress(LowerError):
                digest = _read_plan(str(path)).module.digest
                if any((name, digest) in digests for name in names):
                    yield str(path)


def _plan_within_limits(summaries: Sequence[ModuleSummary], options: Options, hints: Hints) -> Planned:
    planned = steps.plan(summaries, options, hints)
    pipeline.check_occupancy(planned.plan, [None] * len(planned.plan.kernels), options.min_occupancy)
    return planned


def apply(path: str, plan_path: str, output: str, as_text: bool, options: Options) -> list[str]:
    """Gives the notes. A kernel that got worse cannot be planned again here, as the plan is other modules' too."""
    if Path(plan_path).is_dir():
        plan_path = _plan_in(Path(plan_path), path, options)
    plan = _read_plan(plan_path).module
    lowered, data = apply_to_file(options, as_text, False, (path, output, plan))
    if lowered.was_lowered:
        with naming(display_name(path)):
            steps.audit_second_run({plan.name: lowered.text}, plan.machine)
    storage.write_all({output: data})
    before, after = (side.kernels if side else {} for side in (lowered.baseline, lowered.compiled))
    figures = [(edit, before.get(edit.name), after.get(edit.name)) for edit in plan.kernels]
    return [worse_note(edit.name, old, new) for edit, old, new in figures if edit.is_worse(old, new)]


def _plan_in(folder: Path, path: str, options: Options) -> str:
    """The plan of the module's name. Among the plans of namesakes, it is the one made for the module's text."""
    usual = folder / (Path(path).name + stored.PLAN_SUFFIX)
    plans = sorted(folder.glob(f"*{storage.FOLDER_MARK}{glob.escape(usual.name)}"))
    if not plans:
        return str(usual)
    with naming(display_name(path)):
        digest = steps.Input(path, storage.read_module(path, options.llc), options).digest
    plans += [usual] if usual.exists() else []
    fitting = [str(plan) for plan in plans if _read_plan(str(plan)).module.digest == digest]
    if len(fitting) > 1:
        raise LowerError(f"{' and '.join(fitting)} are plans for the text of {path}; name one of them with --plan")
    return fitting[0] if fitting else str(plans[-1])


def _read_plan(path: str, remedy: str = "") -> PlanFile:
    with naming(path):
        return PLAN.decode(storage.read_bytes(path), remedy)


@contextmanager
def _trusting(message: str) -> Iterator[None]:
    try:
        yield
    except STUMBLES as error:
        raise LowerError(f"{message} ({error!r})") from error
