"""`report --each`: plans every module by itself, and lists all kernels together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ldslower.amdgpu.patterns import check_options
from ldslower.driver import reporting
from ldslower.errors import LowerError, naming
from ldslower.formats.report import Report
from ldslower.ir.names import valid_text
from ldslower.options import Options
from ldslower.report.forms import Form
from ldslower.report.survey import merged, occupancy_of, render_survey
from ldslower.toolchain import storage
from ldslower.toolchain.files import STANDARD_STREAM, display_name
from ldslower.toolchain.parallel import run_all
from ldslower.toolchain.unpacking import modules_in


@dataclass
class _Surveyed:
    """What came of one file."""

    reports: list[Report] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    errors: list[str] = field(default_factory=list)


def survey(paths: Sequence[str], output: str, form: Form, options: Options, processes: int) -> None:
    """A module that cannot be reported does not keep the others out. It is an error once the survey is written."""
    # A pattern is for the whole survey, so it need not match in each module.
    work = partial(_of_file, replace(options, ignore_unmatched=True, min_occupancy=None))
    results = run_all(work, list(dict.fromkeys(paths)), 1 if STANDARD_STREAM in paths else processes, "Surveying")
    problems = [error for result in results for error in result.errors]
    if reports := [report for result in results for report in result.reports]:
        notes = [valid_text(note) for result in results for note in result.notes]
        report = merged(reports, notes)
        if not problems:
            check_options([kernel.name for kernel in report.kernels], options)
        content = render_survey(report).encode() if form == "text" else reporting.render(report, form, False)
        storage.write_all({output: content})
        problems += _shortfalls(report, options.min_occupancy)
    if len(problems) > 1:
        problems = [f"the survey met {len(problems)} problems:", *(f"  {problem}" for problem in problems)]
    if problems:
        raise LowerError("\n".join(problems))


def _of_file(options: Options, path: str) -> _Surveyed:
    try:
        unpacked = modules_in(display_name(path), path, options)
    except LowerError as error:
        return _Surveyed(errors=[str(error)])
    surveyed, counts = _Surveyed(notes=unpacked.notes), Counter(module.name for module in unpacked.modules)
    for module in unpacked.modules:
        name = f"{module.name} [{module.target}]" if counts[module.name] > 1 else module.name
        try:
            with naming(name):
                surveyed.reports.append(reporting.describe({name: module.text}, module.options(options))[0])
        except LowerError as error:
            surveyed.errors.append(str(error))
    return surveyed


def _shortfalls(report: Report, least: int | None) -> Iterator[str]:
    for kernel in report.kernels:
        if kernel.over_limit:
            yield f"{kernel.module}: @{kernel.name} is {kernel.over_limit} bytes over its limit of {kernel.limit}"
        elif occupancy_of(kernel) < (least or 0):
            yield f"{kernel.module}: @{kernel.name} has an occupancy of {occupancy_of(kernel)}, below {least}"
