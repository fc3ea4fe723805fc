"""`summarize`, `plan` and `apply`: the steps of a lowering as separate commands, for build systems."""

import glob
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ldslower.amdgpu.backend import STUMBLES
from ldslower.driver import pipeline, steps
from ldslower.driver.lowering import apply_to_file, read, summarize_file
from ldslower.errors import LowerError, naming
from ldslower.formats.files import PLAN, SUMMARY
from ldslower.formats.plans import PlanFile
from ldslower.formats.summaries import ModuleSummary
from ldslower.layout.link.symbols import Symbol, scope_of
from ldslower.layout.plan.notes import worse_note
from ldslower.layout.plan.planner import Hints, Planned
from ldslower.options import Options
from ldslower.toolchain import storage
from ldslower.toolchain.files import display_name

_PLAN_SUFFIX = ".plan.json"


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
    earlier = [Path(previous, summary.name + _PLAN_SUFFIX) for summary in summaries] if previous else []
    remedy = "delete it, or run once without --previous"
    hints = _hints_from([_read_plan(str(path), remedy) for path in earlier if path.exists()], summaries)
    try:
        planned = _plan_within_limits(summaries, options, hints)
    except LowerError:
        if not hints.addresses:
            raise
        # The holes between old addresses must not fail a build that a clean one would pass.
        planned = _plan_within_limits(summaries, options, Hints())
    written = _encode_plans(planned)
    storage.write_all({str(Path(folder, name)): data for name, data in written.items()}, folder)
    for path in _superseded(Path(folder), digests, written):
        Path(path).unlink(missing_ok=True)
    return planned


def _encode_plans(planned: Planned) -> dict[str, bytes]:
    """By file name."""
    files = {}
    for unit, module in zip(planned.program.units, planned.modules, strict=True):
        internal = tuple(fixed.name for fixed in module.fixed if unit.symbols[fixed.name].scope)
        files[module.name + _PLAN_SUFFIX] = PLAN.encode(PlanFile(module, unit.scope, internal))
    return files


def _hints_from(previous: list[PlanFile], summaries: Sequence[ModuleSummary]) -> Hints:
    """A module's scope can change with an edit, so its previous plan is found by its name."""
    addresses, kernel_ids = {}, {}
    scopes = {summary.name: scope_of(summary, len(summaries)) for summary in summaries}
    for file in previous:
        scope = scopes.get(file.module.name, file.scope)
        for fixed in file.module.fixed:
            addresses[Symbol(scope if fixed.name in file.internal else "", fixed.name)] = fixed.address
        for kernel in file.module.kernels:
            if kernel.kernel_id is not None:
                kernel_ids[Symbol(scope, kernel.name)] = kernel.kernel_id
    return Hints(addresses, kernel_ids)


def _superseded(folder: Path, digests: Collection[tuple[str, str]], written: Collection[str]) -> Iterator[str]:
    """The older plan files for the same modules, under other names.

    A plan's name has a prefix when two modules have the same file name, so it changes as those come and go. `digests`
    has each module's file name, with the digest of its text.
    """
    for path in sorted(folder.glob(f"*{_PLAN_SUFFIX}")):
        parts = path.name.removesuffix(_PLAN_SUFFIX).split(storage.FOLDER_MARK)
        names = {storage.FOLDER_MARK.join(parts[start:]) for start in range(len(parts))}
        if path.name not in written and any(name in names for name, _ in digests):
            with suppress(LowerError):
                digest = _read_plan(str(path)).module.digest
                if any((name, digest) in digests for name in names):
                    yield str(path)


def _plan_within_limits(summaries: Sequence[ModuleSummary], options: Options, hints: Hints) -> Planned:
    try:
        planned = steps.plan(summaries, options, hints)
    except STUMBLES as error:
        raise LowerError(f"a summary does not agree with itself; run `ldslower summarize` again ({error!r})") from error
    pipeline.check_occupancy(planned.plan, options.min_occupancy)
    return planned


def apply(path: str, plan_path: str, output: str, as_text: bool, options: Options) -> list[str]:
    """Returns a note for each kernel that got worse.

    It cannot be planned again here, as other modules share the plan.
    """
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
    """Finds the module's plan by its file name. If several modules have that name, their digests decide."""
    usual = folder / (Path(path).name + _PLAN_SUFFIX)
    plans = sorted(folder.glob(f"*{storage.FOLDER_MARK}{glob.escape(usual.name)}"))
    if not plans:
        return str(usual)
    digest = steps.Input(path, read(path, options), options).digest
    plans += [usual] if usual.exists() else []
    fitting = [str(plan) for plan in plans if _read_plan(str(plan)).module.digest == digest]
    if len(fitting) > 1:
        raise LowerError(f"{' and '.join(fitting)} are plans for the text of {path}; name one of them with --plan")
    return fitting[0] if fitting else str(plans[-1])


def _read_plan(path: str, remedy: str = "") -> PlanFile:
    with naming(path):
        return PLAN.decode(storage.read_bytes(path), remedy)
