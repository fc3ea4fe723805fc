"""The labels of a report's functions and variables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ldslower.formats.report import Report, VariableReport
from ldslower.ir.labels import labels_of, variable_label


def labels_for(report: Report) -> dict[str, str]:
    """For the kernels and functions of a report, by demangled name."""
    return labels_of(_functions(report))


def labels_of_variables(variables: Sequence[VariableReport]) -> list[str]:
    """What the source calls each, unless that would make two of one kernel look alike."""
    own = [one.source.name if one.source else variable_label(one.demangled) for one in variables]
    counts = Counter(own)
    longer = labels_of(one.demangled for one, name in zip(variables, own, strict=True) if counts[name] > 1)
    return [longer[one.demangled] if counts[name] > 1 else name for one, name in zip(variables, own, strict=True)]


def _functions(report: Report) -> Iterator[str]:
    yield from (kernel.demangled for kernel in report.kernels)
    for kernel in report.kernels:
        for variable in kernel.variables:
            yield from variable.path
        yield from (decision.function for decision in kernel.allocas)
    for module in report.modules:
        yield from (decision.function for decision in module.distribution)
