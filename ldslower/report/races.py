"""Describes each kernel's verdict on races, with what lint finds in it."""

from collections.abc import Mapping

from ldslower.formats.report import FindingReport, Races
from ldslower.ir.names import valid_text
from ldslower.lint import verdicts
from ldslower.lint.examine import Examiner
from ldslower.lint.findings import Finding
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.report.sources import ModuleSources
from ldslower.toolchain.files import display_name

# The report has its own account of both.
_SELECTION = Selection.of((), "bank-conflict,lds-limit")


def races_of(module: ModuleSources, options: Options) -> Mapping[str, Races]:
    """For the kernels that use LDS in the module as the user gave it, by their plain names."""
    diagnosis = Examiner(module.text, valid_text(display_name(module.name)), options).examine(_SELECTION)
    races: dict[str, Races] = {}
    for kernel in diagnosis.kernels:
        groups = races[kernel.kernel].groups if kernel.kernel in races else ()
        races[kernel.kernel] = Races(
            verdict=kernel.races or "undecided",
            groups=tuple(dict.fromkeys([*groups, *[kernel.launch] * (not kernel.is_guess)])),
            reason=valid_text(verdicts.explained(kernel.doubt)) if kernel.doubt else None,
            findings=tuple(_finding(one) for one in diagnosis.findings if one.kernel == kernel.kernel),
        )
    return races


def _finding(finding: Finding) -> FindingReport:
    position = f"{finding.file}:{finding.line}:{finding.column or 1}"
    return FindingReport(finding.rule, finding.is_error, valid_text(position), valid_text(finding.message))
