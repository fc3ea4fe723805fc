"""`report --each`: lists the kernels of independent modules and of saved reports together, with lint's findings."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ldslower.amdgpu.patterns import check_options
from ldslower.driver import reporting
from ldslower.errors import LowerError, naming
from ldslower.formats import lint, triton
from ldslower.formats.report import FORMAT, Report
from ldslower.ir.names import valid_text
from ldslower.lint import extent, verdicts
from ldslower.lint.findings import Diagnosis, folded
from ldslower.lint.text import counts_of, lines_of
from ldslower.options import Options
from ldslower.report.forms import Form
from ldslower.report.saved import read_report
from ldslower.report.survey import merged, occupancy_of, render_survey
from ldslower.toolchain import storage
from ldslower.toolchain.files import STANDARD_STREAM, display_name
from ldslower.toolchain.parallel import run_all
from ldslower.toolchain.unpacking import modules_in

_FORMAT = re.compile(rf'"format"\s*:\s*"({lint.FORMAT}|{FORMAT})"'.encode())
_OPENING_BYTES = 200


@dataclass
class _Surveyed:
    """What came of one file."""

    reports: list[Report] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    errors: list[str] = field(default_factory=list)
    diagnosis: Diagnosis | None = None


def survey(paths: Sequence[str], output: str, form: Form, options: Options, processes: int) -> None:
    """A module that cannot be reported does not keep the others out. It is an error once the survey is written."""
    # A pattern is for the whole survey, so it need not match in each module.
    work = partial(_of_file, replace(options, ignore_unmatched=True, min_occupancy=None))
    found = list(dict.fromkeys(file for path in paths for file in _files_at(path, output)))
    unused = triton.passed_over(found).difference(paths)
    found = [file for file in found if file not in unused]
    results = run_all(work, found, 1 if STANDARD_STREAM in paths else processes, "Surveying")
    problems = [error for result in results for error in result.errors]
    reports = [report for result in results for report in result.reports]
    diagnoses = [result.diagnosis for result in results if result.diagnosis]
    if reports or diagnoses:
        notes = [note for result in results for note in result.notes]
        notes += (
            f"{file} is left out: it needs too much LDS, and another configuration fits" for file in sorted(unused)
        )
        report = merged(reports, list(map(valid_text, notes)))
        if not problems:
            check_options([kernel.name for kernel in report.kernels], options)
        linted = sum(diagnoses, Diagnosis()) if diagnoses else None
        storage.write_all({output: _render(report, linted, form)})
        problems += _shortfalls(report, options.min_occupancy)
        if linted:
            problems += [*linted.failures, *["lint found errors"] * linted.has_errors]
    if len(problems) > 1:
        problems = [f"the survey met {len(problems)} problems:", *(f"  {problem}" for problem in problems)]
    if problems:
        raise LowerError("\n".join(problems))


def _files_at(path: str, output: str) -> list[str]:
    """A folder stands for Triton's modules and our own JSON in it. An earlier survey at `output` is left out."""
    if path == STANDARD_STREAM or not os.path.isdir(path):  # noqa: PTH112
        return [path]
    saved = (file for file in sorted(Path(path).rglob("[!.]*.json")) if file.resolve() != Path(output).resolve())
    if found := [*triton.modules_under(path), *filter(_format_of, map(str, saved))]:
        return found
    raise LowerError(f"{path} has no JSON report, no JSON of lint, and no {triton.SUFFIX} file for an AMD GPU")


def _format_of(path: str) -> str:
    """Both formats start with their name, so a damaged file is still known as ours. Empty for any other file."""
    if not path.lower().endswith(".json") or not Path(path).is_file():
        return ""
    with Path(path).open("rb") as stream:
        found = _FORMAT.search(stream.read(_OPENING_BYTES))
    return found[1].decode() if found else ""


def _verdicts(linted: Diagnosis) -> list[str]:
    return [summary] if (summary := verdicts.summary(linted.kernels)) else []


def _render(report: Report, linted: Diagnosis | None, form: Form) -> bytes:
    if form == "text":
        table = [render_survey(report)] if report.modules else []
        findings = (
            ["".join(f"{line}\n" for line in (*lines_of(linted), *_verdicts(linted), f"Lint: {counts_of(linted)}"))]
            if linted
            else []
        )
        return "\n".join([*table, *findings]).encode()
    if linted:
        gaps = [*extent.assumptions(linted.kernels), *extent.summarised(extent.gaps_in(linted.kernels))]
        notes = (
            f"lint: {counts_of(linted)}",
            *(str(finding) for finding, _ in folded(linted.findings)),
            *gaps,
            *_verdicts(linted),
        )
        report = replace(report, notes=(*report.notes, *notes))
    return reporting.render(report, form, False)


def _of_file(options: Options, path: str) -> _Surveyed:
    try:
        with naming(display_name(path)):
            if _format_of(path) == lint.FORMAT:
                return _Surveyed(diagnosis=lint.decode(storage.read_bytes(path), Diagnosis))
            if path.lower().endswith(".json"):
                return _Surveyed([read_report(storage.read_bytes(path))])
            entry = triton.entry_of(path)
        unpacked = modules_in(display_name(path), path, options)
    except LowerError as error:
        return _Surveyed(errors=[str(error)])
    surveyed, counts = _Surveyed(notes=unpacked.notes), Counter(module.name for module in unpacked.modules)
    for module in unpacked.modules:
        name = f"{module.name} [{module.target}]" if counts[module.name] > 1 else module.name
        try:
            with naming(name):
                surveyed.reports.append(reporting.describe({name: module.text}, module.options(options), entry)[0])
        except LowerError as error:
            surveyed.errors.append(str(error))
    return surveyed


def _shortfalls(report: Report, least: int | None) -> Iterator[str]:
    for kernel in report.kernels:
        if kernel.over_limit:
            yield f"{kernel.module}: @{kernel.name} is {kernel.over_limit} bytes over its limit of {kernel.limit}"
        elif occupancy_of(kernel) < (least or 0):
            yield f"{kernel.module}: @{kernel.name} has an occupancy of {occupancy_of(kernel)}, below {least}"
