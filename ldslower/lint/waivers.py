"""Gives findings their source lines, and sets aside those that a comment on such a line waives."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ldslower.formats.lint import Examined
from ldslower.lint.findings import Diagnosis, Finding, Note
from ldslower.lint.rules import NAMES

_COMMENT = re.compile(r"//|/\*|#")
_WAIVER = re.compile(r"ldslower\s*:\s*ignore\b\s*(?:\[([^\[\]]*)\])?", re.IGNORECASE)


def diagnosis_of(
    findings: Iterable[Finding], kernels: Iterable[Examined], source_line: Callable[[str, int], str]
) -> Diagnosis:
    """Every diagnosis is made here, so that waivers hold wherever findings are shown or fail something."""
    kept, waived = list[Finding](), list[Finding]()
    for bare in findings:
        notes = tuple(replace(note, source_line=source_line(note.file, note.line)) for note in bare.notes)
        finding = replace(bare, source_line=source_line(bare.file, bare.line), notes=notes)
        places: list[Finding | Note] = [finding, *(note for note in notes if not note.is_launch)]
        named = {rule: place.line for place in places for rule in _rules_on(place.source_line)}
        if any(waives(place.source_line, finding.rule) for place in places):
            waived.append(finding)
        else:
            slips = [_slip(rule, line, finding.rule) for rule, line in named.items() if rule not in NAMES]
            kept.append(replace(finding, message="".join([finding.message, *slips])))
    return Diagnosis(tuple(kept), tuple(kernels), tuple(waived))


def waives(line: str, rule: str) -> bool:
    return not {rule, "all"}.isdisjoint(_rules_on(line))


def _rules_on(line: str) -> list[str]:
    """A waiver without a list gives the empty name."""
    comment = _COMMENT.search(line)
    lists = _WAIVER.findall(line, comment.end()) if comment else []
    return [rule for listed in lists for rule in re.findall(r"[\w-]+", listed.lower()) or [""]]


def _slip(rule: str, line: int, meant: str) -> str:
    fault = f"names '{rule}', which is no rule" if rule else "names no rule"
    return f" (the waiver on line {line} {fault}; write 'ldslower: ignore[{meant}]')"
