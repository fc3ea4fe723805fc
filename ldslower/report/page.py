"""The report as one HTML page. Its script builds all that shows from the JSON, and sets names only as text."""

import json
from collections.abc import Iterator
from importlib.resources import files
from string import Template

from ldslower.report.document import document_of
from ldslower.report.model import Report
from ldslower.report.names import abbreviated


def render_html(report: Report) -> str:
    short = [(name, abbreviated(name)) for name in dict.fromkeys(_names(report)) if abbreviated(name) != name]
    data = json.dumps({"report": document_of(report), "abbreviations": short}, separators=(",", ":"))
    # Without a "<", no name can close the element that holds the data, or open a comment in it.
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"), script=_asset("page.js"), data=data.replace("<", "\\u003c")
    )


def _asset(name: str) -> str:
    return files("ldslower.report").joinpath(name).read_text(encoding="utf-8")


def _names(report: Report) -> Iterator[str]:
    for module in report.modules:
        yield from (decision.function for decision in module.distribution)
    for kernel in report.kernels:
        yield kernel.demangled
        yield from (decision.function for decision in kernel.allocas)
        for variable in kernel.variables:
            yield variable.demangled
            yield from variable.path
