"""The plugin's section of pytest's summary: baselines to update, and what lint could not see.

A test's lines travel in its report, which is how they also come back from a worker of pytest-xdist.
"""

from typing import TYPE_CHECKING

import pytest

from ldslower.errors import printable
from ldslower.lint import extent

if TYPE_CHECKING:
    from ldslower.lint.findings import Diagnosis

_NOTE = "ldslower"
_GAP = "ldslower-not-examined"


def record_note(item: pytest.Item, note: str) -> None:
    item.user_properties.append((_NOTE, note))


def record_gaps(item: pytest.Item, diagnosis: "Diagnosis") -> None:
    item.user_properties += _properties(diagnosis)


def attach_gaps(report: pytest.CollectReport, diagnosis: "Diagnosis") -> None:
    """For what was compiled before any test ran."""
    vars(report).setdefault("user_properties", []).extend(_properties(diagnosis))


def _properties(diagnosis: "Diagnosis") -> list[tuple[str, object]]:
    return [(_GAP, tuple(gap)) for gap in extent.gaps_in(diagnosis.kernels)]


class Summary:
    """Gathers those lines, and prints them at the end."""

    def __init__(self) -> None:
        self._notes: set[str] = set()
        self._gaps: set[extent.Gap] = set()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._gather_gaps(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._gather_gaps(report)
        self._notes.update(f"{report.location[0]}: {note}" for name, note in report.user_properties if name == _NOTE)

    def _gather_gaps(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        self._gaps.update(extent.Gap(*gap) for name, gap in getattr(report, "user_properties", ()) if name == _GAP)

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        gaps = sorted(self._gaps, key=lambda gap: (gap.file, gap.line, gap.kernel))
        unseen = extent.summarised(gaps, verbose=terminalreporter.verbosity > 0)
        if lines := [*sorted(self._notes), *(f"lint: {printable(note)}" for note in unseen)]:
            terminalreporter.section("ldslower")
            terminalreporter.write_line("\n".join(lines))
