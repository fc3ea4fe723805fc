"""A diagnosis as text, in a compiler's style.

`lines_of` is for whatever prints findings beside other work, such as `cc --lint`. The command `lint` prints the same
parts, but on two streams, and ends with `counts_of`.
"""

from collections.abc import Iterable, Iterator

from ldslower.errors import printable
from ldslower.lint import extent
from ldslower.lint.findings import Diagnosis, Finding, Note, folded

_LONGEST_LINE_SHOWN = 400


def lines_of(diagnosis: Diagnosis, verbose: bool = False) -> Iterator[str]:
    """The findings, and then what was guessed or not seen. There are no lines if all was seen and is well."""
    yield from finding_lines(diagnosis.findings)
    yield from (printable(extent.describe(kernel)) for kernel in diagnosis.kernels if verbose)
    for note in *extent.assumptions(diagnosis.kernels), *extent.summarised(extent.gaps_in(diagnosis.kernels), verbose):
        yield printable(f"ldslower: note: {note}")


def finding_lines(findings: Iterable[Finding]) -> Iterator[str]:
    for finding, others in folded(findings):
        yield str(finding)
        yield from _excerpt(finding)
        for note in finding.notes:
            yield str(note)
            if not note.is_call:
                yield from _excerpt(note)
        if others:
            more = f"{others} more kernel{'s have' if others > 1 else ' has'} a finding here; --format json lists all"
            yield str(Note(finding.file, finding.line, finding.column, more))


def _excerpt(place: Finding | Note) -> Iterator[str]:
    """The source line and a caret, laid out as clang does it. Compilers count columns in bytes."""
    if not 0 < len(place.source_line) <= _LONGEST_LINE_SHOWN:
        return
    margin = f"{place.line:5}"
    yield f"{margin} | {printable(place.source_line).expandtabs()}"
    if place.column:
        # Most runs have no finding, and should not wait for this import.
        from rich.cells import cell_len

        before = place.source_line.encode()[: place.column - 1].decode(errors="ignore")
        yield f"{' ' * len(margin)} | {' ' * cell_len(printable(before).expandtabs())}^"


def counts_of(diagnosis: Diagnosis) -> str:
    """Counts findings as the text shows them, and a kernel once however many launches and modules it has."""
    severities = [finding.severity for finding, _ in folded(diagnosis.findings)]
    kernels = {(kernel.kernel, kernel.file or kernel.module) for kernel in diagnosis.kernels}
    counts = {"kernel": len(kernels), "error": severities.count("error"), "warning": severities.count("warning")}
    aside = {
        "waived": len(folded(diagnosis.waived)),
        "in the baseline": len(folded(diagnosis.known)),
        f"file{'s' * (len(diagnosis.failures) != 1)} not linted": len(diagnosis.failures),
    }
    parts = [extent.counted(count, noun) for noun, count in counts.items()]
    return ", ".join([*parts, *(f"{count} {what}" for what, count in aside.items() if count)])
