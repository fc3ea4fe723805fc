"""Short labels for C++ names, which can run to thousands of characters."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ldslower.report.model import Report

_LONGEST_IN_FULL = 72
_PIECE = re.compile(r"\(anonymous namespace\)|operator(?:\(\)|<=>|<<?=?|>>?=?|->)|[^<>()o]+|.", re.DOTALL)


def labels_for(report: Report) -> dict[str, str]:
    """By demangled name. Instances of one template would look alike, so they are numbered."""
    alike = defaultdict(list)
    for name in dict.fromkeys(_names(report)):
        alike[abbreviated(name)].append(name)
    return {
        name: f"{short} #{number}" if len(names) > 1 else short
        for short, names in alike.items()
        for number, name in enumerate(names, 1)
    }


def abbreviated(name: str) -> str:
    """A long name without its template arguments and parameters."""
    if len(name) <= _LONGEST_IN_FULL:
        return name
    kept, angles, parentheses = [], 0, 0
    for piece in _PIECE.findall(name):
        was_outside = not (angles or parentheses)
        parentheses += (piece == "(") - (piece == ")")
        # Between parentheses, < and > may be comparisons.
        angles += 0 if parentheses else (piece == "<") - (piece == ">")
        is_outside = not (angles or parentheses)
        if was_outside or is_outside:
            kept.append(piece if is_outside else piece + "...")
    return name if angles or parentheses else "".join(kept).removeprefix("void ")


def _names(report: Report) -> Iterator[str]:
    yield from (kernel.demangled for kernel in report.kernels)
    for kernel in report.kernels:
        for variable in kernel.variables:
            yield variable.demangled
            yield from variable.path
        yield from (decision.function for decision in kernel.allocas)
    for module in report.modules:
        yield from (decision.function for decision in module.distribution)
