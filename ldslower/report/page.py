"""The report as one HTML page. Its script builds all that shows from the JSON, and sets names only as text."""

import json
from importlib.resources import files
from string import Template

from ldslower.report.document import document_of
from ldslower.report.labels import labels_for
from ldslower.report.model import Report


def render_html(report: Report) -> str:
    labels = [(name, label) for name, label in labels_for(report).items() if label != name]
    data = json.dumps({"report": document_of(report), "labels": labels}, separators=(",", ":"))
    # Without a "<", no name can close the element that holds the data, or open a comment in it.
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"), script=_asset("page.js"), data=data.replace("<", "\\u003c")
    )


def _asset(name: str) -> str:
    return files("ldslower.report").joinpath(name).read_text(encoding="utf-8")
