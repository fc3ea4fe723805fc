"""What lint finds. `text` and `sarif` print it, and `formats/lint.py` has its JSON."""

from collections.abc import Iterable
from dataclasses import dataclass

from ldslower.errors import printable
from ldslower.formats import lint as schema


@dataclass(frozen=True)
class Note:
    """Another place that a finding concerns."""

    file: str
    line: int
    column: int
    message: str
    is_call: bool = False
    """Is it a call on the way to the place before it?"""
    is_launch: bool = False
    """Is it where the program launches the kernel?"""
    source_line: str = ""

    def __str__(self) -> str:
        return printable(f"{_place(self.file, self.line, self.column)}: note: {self.message}")


@dataclass(frozen=True)
class Finding:
    """One fault in one kernel. `str` gives its line in a compiler's style."""

    rule: str
    kernel: str
    """The kernel's symbol."""
    variable: str
    file: str
    """The source file if there is debug information, and otherwise the module."""
    line: int
    column: int
    """0 if it is not known."""
    message: str
    is_error: bool
    """Is its rule's severity `error`, and does it hold without a guessed launch? Then `lint` exits with 1."""
    rests_on_guess: bool
    module: str
    notes: tuple[Note, ...] = ()
    source_line: str = ""
    """The text of that line; empty if the source file is not at hand."""

    @property
    def severity(self) -> str:
        return "error" if self.is_error else "warning"

    @property
    def parties(self) -> tuple["Finding | Note", ...]:
        """Its own place and those of the other accesses, without the calls and the launch that lead there."""
        return self, *(note for note in self.notes if not note.is_call and not note.is_launch)

    @property
    def fault(self) -> tuple[object, ...]:
        """Equal for findings that one edit mends: those of a template's instances, or of a header in two files."""
        return self.rule, self.is_error, *((party.file, party.line, party.column) for party in self.parties)

    def __str__(self) -> str:
        return printable(f"{_place(self.file, self.line, self.column)}: {self.severity}: {self.message} [{self.rule}]")


@dataclass(frozen=True)
class Diagnosis:
    """The result for one or more modules."""

    findings: tuple[Finding, ...] = ()
    kernels: tuple[schema.Examined, ...] = ()
    waived: tuple[Finding, ...] = ()
    """Those that a comment in the source waives. They are not among `findings`."""
    known: tuple[Finding, ...] = ()
    """Those that a baseline hides. They are not among `findings` either."""
    failures: tuple[str, ...] = ()
    """A message for each file that could not be linted, in a run that went on to the others."""

    def __add__(self, other: "Diagnosis") -> "Diagnosis":
        return Diagnosis(
            self.findings + other.findings,
            self.kernels + other.kernels,
            self.waived + other.waived,
            self.known + other.known,
            self.failures + other.failures,
        )

    @property
    def has_errors(self) -> bool:
        return any(finding.is_error for finding in self.findings)

    def as_json(self) -> str:
        return schema.encode(self)


def folded(findings: Iterable[Finding]) -> list[tuple[Finding, int]]:
    """The findings to show. Of kernels with the same fault only the first is, with the number of the others."""
    by_fault: dict[object, dict[tuple[str, str], list[Finding]]] = {}
    for finding in findings:
        by_fault.setdefault(finding.fault, {}).setdefault((finding.module, finding.kernel), []).append(finding)
    shown = []
    for by_kernel in by_fault.values():
        # One line may touch several variables, and one kernel may have the fault at several launches.
        by_variable: dict[str, Finding] = {}
        for finding in next(iter(by_kernel.values())):
            by_variable.setdefault(finding.variable, finding)
        shown += [(finding, len(by_kernel) - 1) for finding in by_variable.values()]
    return shown


def _place(file: str, line: int, column: int) -> str:
    return f"{file}:{line}:{column or 1}"
