"""The labels of a report's functions and variables."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ldslower.formats.report import Report, VariableReport
from ldslower.ir.labels import abbreviated, labels_of, variable_label
from ldslower.ir.lexer import STRING, pattern
from ldslower.ir.names import demangled, plain

# A full stop at the end belongs to the sentence.
_SYMBOL = pattern(rf"@([-\w$.]*[\w$]|{STRING})")


def shown_name(symbol: str, labels: Mapping[str, str]) -> str:
    """A mangled symbol is shown by its label, and any other as the IR spells it."""
    name = demangled(symbol)
    return f"@{symbol}" if name == plain(symbol) else f"'{labels.get(name) or abbreviated(name)}'"


def with_labels(text: str, labels: Mapping[str, str]) -> str:
    """Demangles the symbols in any text, as c++filt would."""
    return _SYMBOL.sub(lambda found: shown_name(found[1], labels), text)


def labels_for(report: Report) -> dict[str, str]:
    """For the kernels and functions of a report, by demangled name."""
    names = [kernel.demangled for kernel in report.kernels]
    for kernel in report.kernels:
        names += (name for variable in kernel.variables for name in variable.path)
        names += (decision.function for decision in kernel.allocas)
    names += (decision.function for module in report.modules for decision in module.distribution)
    return labels_of(names)


def labels_of_variables(variables: Sequence[VariableReport]) -> list[str]:
    """Each variable's name in the source. Two of one kernel that would look alike get longer labels."""
    own = [one.source.name if one.source else variable_label(one.demangled) for one in variables]
    counts = Counter(own)
    longer = labels_of(one.demangled for one, name in zip(variables, own, strict=True) if counts[name] > 1)
    return [longer[one.demangled] if counts[name] > 1 else name for one, name in zip(variables, own, strict=True)]
