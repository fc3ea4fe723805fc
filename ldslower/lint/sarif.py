"""A diagnosis as SARIF 2.1.0, which code hosts and editors show beside the source."""

import json
from pathlib import Path
from urllib.parse import quote

from ldslower.lint import extent, verdicts
from ldslower.lint.findings import Diagnosis, Finding, Note, folded
from ldslower.lint.rules import NAMES, rule_named
from ldslower.version import VERSION

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"

_Object = dict[str, object]


def encode(diagnosis: Diagnosis) -> str:
    """It has the findings that the text shows. What was not examined is in the notifications of the run."""
    notifications: list[_Object] = [{"level": "error", "message": _message(text)} for text in diagnosis.failures]
    notifications += [{"level": "note", "message": _message(text)} for text in extent.assumptions(diagnosis.kernels)]
    notifications += map(_notification, extent.gaps_in(diagnosis.kernels))
    notifications += (
        {"level": "note", "descriptor": {"id": "undecided"}, "message": _message(text)}
        for text in verdicts.notes(diagnosis.kernels)
    )
    rules = list(map(_rule, NAMES))
    if any(finding.rule == verdicts.REQUIRED for finding in diagnosis.findings):
        rules.append({"id": verdicts.REQUIRED, "shortDescription": {"text": "A kernel is not proved free of races."}})
    run = {
        "tool": {"driver": {"name": "ldslower", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": not diagnosis.failures, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"description": {"text": "The folder in which ldslower ran."}}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding, _ in folded(diagnosis.findings)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1)


def _rule(name: str) -> _Object:
    rule = rule_named(name)
    opening = " ".join(rule.explanation.strip().partition("\n\n")[0].split())
    return {
        "id": name,
        "shortDescription": {"text": opening.partition(". ")[0].removesuffix(".") + "."},
        "fullDescription": {"text": rule.explanation.strip()},
        "help": {"text": rule.manual, "markdown": rule.manual},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding) -> _Object:
    kernel = {"name": finding.kernel, "kind": "function"}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(finding.message),
        "locations": [{**_location_of(finding), "logicalLocations": [kernel]}],
        "relatedLocations": [
            {"id": number, **_location_of(note), "message": _message(note.message)}
            for number, note in enumerate(finding.notes, 1)
        ],
    }


def _notification(gap: extent.Gap) -> _Object:
    return {
        "level": "note",
        "descriptor": {"id": gap.cause},
        "message": _message(f"in {gap.kernel}: {gap.words}"),
        "locations": [_location(gap.file, {"startLine": gap.line})],
    }


def _message(text: str) -> _Object:
    """SARIF gives braces and square brackets a meaning: placeholders and links."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("[", r"\[").replace("]", r"\]")}


def _location_of(place: Finding | Note) -> _Object:
    region: _Object = {"startLine": max(place.line, 1)}
    if place.column:
        # Compilers count columns in bytes.
        before = place.source_line.encode()[: place.column - 1]
        region["startColumn"] = place.column - len(before) + len(before.decode(errors="ignore"))
    return _location(place.file, region)


def _location(file: str, region: _Object) -> _Object:
    """A file in the current folder gets a relative name, by which a code host finds it in the repository."""
    path = Path(file).relative_to(Path.cwd()) if Path(file).is_relative_to(Path.cwd()) else Path(file)
    artifact = {"uri": path.as_uri()} if path.is_absolute() else {"uri": quote(bytes(path)), "uriBaseId": _ROOT}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
