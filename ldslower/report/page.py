"""The report as one HTML page. Its script builds all that shows from the JSON, and sets names only as text."""

import json
from importlib.resources import files
from string import Template

from ldslower.amdgpu.target import processor_named
from ldslower.formats.report import KernelReport, Report, document_of
from ldslower.report import wording
from ldslower.report.labels import labels_for, labels_of_variables, with_labels


def render_html(report: Report) -> str:
    labels = labels_for(report)
    content = {
        "report": document_of(report),
        "labels": [(name, label) for name, label in labels.items() if label != name],
        "words": [_words(kernel) for kernel in report.kernels],
        "notes": [with_labels(note, labels) for note in report.notes],
        "figures": wording.FIGURES,
    }
    data = json.dumps(content, separators=(",", ":"))
    # Without a "<", no name can close the element that holds the data, or open a comment in it.
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"), script=_asset("page.js"), data=data.replace("<", "\\u003c")
    )


def _words(kernel: KernelReport) -> dict[str, object]:
    """The sentences of the text report about a kernel, so that the page uses the same."""
    variables = labels_of_variables(kernel.variables)
    by_name = dict(zip((one.name for one in kernel.variables), variables, strict=True))
    return {
        "variables": variables,
        "limits": wording.limits(kernel, kernel.attained) if kernel.attained else "",
        "mostWaves": processor_named(kernel.processor).most_waves,
        "isUpperBound": wording.is_upper_bound(kernel),
        "occupancy": " ".join([*wording.occupancy(kernel), wording.launch_bounds(kernel)]).strip(),
        "layout": wording.layout(kernel),
        "races": wording.races(kernel.races) if kernel.races else [],
        "banks": " ".join([*wording.banks(kernel.banks, by_name), *wording.relayout(kernel, by_name)])
        if kernel.banks
        else "",
    }


def _asset(name: str) -> str:
    return files("ldslower.report").joinpath(name).read_text(encoding="utf-8")
