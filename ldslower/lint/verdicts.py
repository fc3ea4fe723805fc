"""Each kernel's verdict on races, and the words for it. `simulate/proof` makes the proofs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ldslower.formats.lint import Doubt, Examined, Verdict
from ldslower.lint.extent import counted
from ldslower.lint.findings import Diagnosis, Finding, Note
from ldslower.lint.names import kernel_name

RULES = frozenset({"race", "missing-wait"})
"""A proof rules out what these find. A kernel gets a verdict only if `race` is applied to it."""
REQUIRED = "require-proof"
"""Stands where a rule would, in the errors of that option."""

CAUSES = {
    "launch": "its launch is a guess; give the real one with --assume-launch",
    "overlap": "two waves may touch the same bytes with no barrier between",
    "address": "an address is not known well enough to keep two waves apart",
    "alias": "two pointers may lead to the same bytes, with no barrier between the accesses",
    "bounds": "an access may leave its variable, and meet another wave's access to another variable",
    "ragged": "the last work-group may be smaller; if it never is, compile with -cl-uniform-work-group-size",
    "processor": "it is proved for waves of 64 only, and the module names no processor; give --mcpu",
    "fence": "the barrier between two accesses lacks a fence",
    "barrier": "not all work-items may reach a barrier together",
    "call": "a call may access LDS or synchronise, and was not followed",
    "assembly": "assembly may access LDS or synchronise",
    "copy": "a copy into LDS may still be in flight",
    "instruction": "an instruction or the shape of a loop is not modelled",
    "work": "the proof reached its bound on work",
}
_WORST_FIRST: tuple[Verdict, ...] = ("found", "undecided", "proved")
_WORDS = {"proved": "proved free of LDS races", "found": "with a race", "undecided": "undecided"}


def worst(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    return min(filter(None, verdicts), key=_WORST_FIRST.index, default=None)


def summary(kernels: Sequence[Examined]) -> str:
    """Counts a kernel once, by its worst verdict in any module. It is empty if no kernel has one."""
    by_kernel: dict[object, Verdict | None] = {}
    for kernel in kernels:
        key = kernel.kernel, kernel.file or kernel.module
        by_kernel[key] = worst([by_kernel.get(key), kernel.races])
    counts = Counter(filter(None, by_kernel.values()))
    parts = [f"{counts[verdict]} {_WORDS[verdict]}" for verdict in ("proved", "found", "undecided")]
    return f"{counted(counts.total(), 'kernel')}: {', '.join(parts)}" if counts else ""


def doubts_in(kernels: Iterable[Examined]) -> Iterator[tuple[Examined, Doubt]]:
    """Once for each undecided kernel of each module."""
    first = {(kernel.module, kernel.kernel): kernel for kernel in reversed(list(kernels))}
    return ((kernel, kernel.doubt) for kernel in reversed(first.values()) if kernel.doubt)


def explained(doubt: Doubt) -> str:
    places = " and ".join(dict.fromkeys(f"{place.file}:{place.line}" for place in doubt.places))
    return f"{doubt.message} ({places})"


def notes(kernels: Iterable[Examined]) -> list[str]:
    """Why each undecided kernel is."""
    return [f"{kernel_name(one.kernel)} is undecided: {explained(doubt)}" for one, doubt in doubts_in(kernels)]


def with_proofs_required(diagnosis: Diagnosis) -> Diagnosis:
    """Adds an error for each kernel that is not proved, unless it has an error for a race already."""
    failing = {(one.module, one.kernel) for one in diagnosis.findings if one.is_error and one.rule in RULES}
    errors = []
    for kernel in diagnosis.kernels:
        if kernel.races in ("found", "undecided") and (kernel.module, kernel.kernel) not in failing:
            failing.add((kernel.module, kernel.kernel))
            errors.append(_error(kernel))
    return replace(diagnosis, findings=(*diagnosis.findings, *errors))


def _error(kernel: Examined) -> Finding:
    doubt = kernel.doubt
    why = doubt.message if doubt else "it has a race that is waived, known or only a warning"
    first, *others = [
        Note(place.file, place.line, place.column, "the other access", source_line=place.source_line)
        for place in (doubt.places if doubt else ())
    ] or [Note(kernel.file or kernel.module, kernel.line or 1, 0, "")]
    return Finding(
        rule=REQUIRED,
        kernel=kernel.kernel,
        variable="",
        file=first.file,
        line=first.line,
        column=first.column,
        message=f"in {kernel_name(kernel.kernel)}: not proved free of LDS races: {why}",
        is_error=True,
        rests_on_guess=False,
        module=kernel.module,
        notes=tuple(others),
        source_line=first.source_line,
    )
