"""What lint finds, and its forms as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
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

    def __str__(self) -> str:
        return printable(f"{_place(self.file, self.line, self.column)}: warning: {self.message} [{self.rule}]")


@dataclass(frozen=True)
class Diagnosis:
    """The result for one or more modules."""

    findings: tuple[Finding, ...] = ()
    kernels: tuple[schema.Examined, ...] = ()

    def __add__(self, other: "Diagnosis") -> "Diagnosis":
        return Diagnosis(self.findings + other.findings, self.kernels + other.kernels)

    def as_json(self) -> str:
        return schema.encode(self)


def _place(file: str, line: int, column: int) -> str:
    return f"{file}:{line}:{column or 1}"


def lines_of(findings: Sequence[Finding]) -> Iterator[str]:
    """The text form. Where several kernels have findings at the same places, as a template's do, one is shown."""

    def key(finding: Finding) -> object:
        others = [(note.file, note.line, note.column) for note in finding.notes if not note.is_call]
        return finding.rule, finding.file, finding.line, finding.column, finding.is_error, *others

    kernels = Counter(place for place, _ in {(key(finding), (finding.module, finding.kernel)) for finding in findings})
    shown_for: dict[object, tuple[str, str]] = {}
    for finding in findings:
        if shown_for.setdefault(key(finding), (finding.module, finding.kernel)) != (finding.module, finding.kernel):
            continue
        yield str(finding)
        yield from map(str, finding.notes)
        if others := kernels.pop(key(finding), 1) - 1:
            more = f"{others} more kernel{'s have' if others > 1 else ' has'} a finding here; --format json lists all"
            yield str(Note(finding.file, finding.line, finding.column, more))
