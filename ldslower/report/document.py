"""The report as JSON."""

import json

import msgspec

from ldslower.report.model import FORMAT, VERSION, Report


def document_of(report: Report) -> dict[str, object]:
    return {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(report)}


def render_json(report: Report) -> str:
    return msgspec.json.format(json.dumps(document_of(report)), indent=1) + "\n"
