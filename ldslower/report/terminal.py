"""The report as text: a table of the kernels, then each kernel's variables."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ldslower.errors import printable
from ldslower.formats.report import (
    AllocaReport,
    DecisionReport,
    KernelReport,
    ModuleReport,
    Report,
    SourceName,
    VariableReport,
)
from ldslower.report import wording
from ldslower.report.labels import labels_for, labels_of_variables, with_labels

_WIDTH_OF_FILES = 120
_MOST_LISTED = 6
_COLUMNS = "{:>8}  {:>10}  {:<10}  {}"
_DETAIL_INDENT = 23

Labels = Mapping[str, str]


@dataclass(frozen=True)
class _Line:
    """One line of text.

    Variables are listed with these and not in tables, as rich takes milliseconds for each table.
    """

    text: str = ""
    indent: int = 0
    style: str = ""


def render_text(report: Report, for_terminal: bool = False) -> str:
    """Plain unless it is for a terminal, whose width and colours it then uses."""
    stream = io.StringIO()
    if for_terminal:
        terminal = Console()
        console = Console(file=stream, width=terminal.width, force_terminal=not terminal.legacy_windows)
    else:
        console = Console(file=stream, width=_WIDTH_OF_FILES, height=1, color_system=None, legacy_windows=False)
    for part in _parts(report, labels_for(report)):
        if isinstance(part, Table):
            console.print(part)
        elif for_terminal and part.style:
            console.print(Text(_wrapped(part, console.width), part.style), soft_wrap=True)
        else:
            stream.write(_wrapped(part, console.width) + "\n")
    return "".join(line.rstrip() + "\n" for line in stream.getvalue().splitlines())


def _wrapped(line: _Line, width: int) -> str:
    """What does not fit goes on further lines, a little further in."""
    text = " " * min(line.indent, width // 3) + printable(line.text, kept="")
    if len(text) <= width:
        return text
    hanging = " " * min(line.indent + 2, width // 3)
    return textwrap.fill(text, max(width, 1), subsequent_indent=hanging, break_on_hyphens=False)


def _text(text: str, style: str = "") -> Text:
    """Wraps a string for rich, which would otherwise read markup and emoji codes in it."""
    return Text(printable(text, kept=""), style, overflow="fold")


def _parts(report: Report, labels: Labels) -> Iterator[Table | _Line]:
    yield _overview(report, labels) if report.kernels else _Line("There are no kernels.")
    if any(kernel.llc_input or kernel.llc_output for kernel in report.kernels):
        key = "; an arrow leads from the input's to the output's" * any(map(partial(_differs, report), report.kernels))
        yield from (_Line(), _Line(f"{report.modules[0].compiler}'s figures{key}", style="bold"))
        yield _comparison(report, labels)
    for module in report.modules:
        yield from _errors(module)
    for kernel in report.kernels:
        has_memory = kernel.variables or kernel.allocas or kernel.size or kernel.dynamic_size != 0
        if has_memory or kernel.departure or wording.launch_bounds(kernel):
            yield from _kernel(kernel, labels, len(report.modules) > 1)
    for module in report.modules:
        if module.distribution:
            yield from (_Line(), _Line(f"Copies, scatters and gathers in {module.name}", style="bold"))
            yield from _decisions(module.distribution, labels, "distributed")
    if report.notes:
        yield from (_Line(), *(_Line(f"Note: {with_labels(note, labels)}") for note in report.notes))


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("Kernel", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _overview(report: Report, labels: Labels) -> Table:
    table = _table("LDS", "Occupancy", "Limited by", "Next step", "Banks")
    for kernel in report.kernels:
        added = "+?" if kernel.dynamic_size is None else f"+{kernel.dynamic_size}" if kernel.dynamic_size else ""
        banks = kernel.banks
        slowdown = f"{banks.cycles / banks.ideal_cycles:.1f}x" if banks and banks.ideal_cycles else "-"
        cells = labels[kernel.demangled], f"{kernel.size}{added}", *occupancy_cells(kernel), slowdown
        table.add_row(*map(_text, cells), style="bold red" if kernel.over_limit else None)
    return table


def occupancy_cells(kernel: KernelReport) -> tuple[str, str, str]:
    """Three cells for a table: the occupancy, what limits it, and the next step."""
    attained, step = kernel.attained, kernel.next_step
    if kernel.over_limit:
        return "0", "LDS", f"over by {kernel.over_limit}"
    if attained is None:
        return "?", "-", "-"
    return (
        f"{'<= ' * wording.is_upper_bound(kernel)}{attained.occupancy}",
        wording.limits(kernel, attained).replace(" and ", ", ") or "-",
        f"free {step.bytes_to_free} for {step.occupancy}" if step else "-",
    )


def _differs(report: Report, kernel: KernelReport) -> bool:
    return (report.is_compared or kernel.llc_input is not None) and kernel.llc_input != kernel.llc_output


def _comparison(report: Report, labels: Labels) -> Table:
    table = _table(*(heading for heading, _ in wording.FIGURES.values()))
    for kernel in report.kernels:
        cells = [_text(labels[kernel.demangled])]
        for field, (_, better) in wording.FIGURES.items():
            after = getattr(kernel.llc_output, field, None)
            before = getattr(kernel.llc_input, field, None) if _differs(report, kernel) else after
            cells.append(_change(before, after, better))
        table.add_row(*cells)
    return table


def _change(before: int | None, after: int | None, better: int) -> Text:
    gain = 0 if before is None or after is None else (after - before) * better
    shown = ("?" if figure is None else str(figure) for figure in dict.fromkeys((before, after)))
    return _text(" -> ".join(shown), "green" if gain > 0 else "red" if gain < 0 else "")


def _errors(module: ModuleReport) -> Iterator[_Line]:
    for side, error in (("input", module.llc_input_error), ("output", module.llc_output_error)):
        if error:
            yield _Line(f"llc cannot compile the {side} of {module.name}:", style="yellow")
            yield from (_Line(line, 2) for line in error.splitlines())


def _kernel(kernel: KernelReport, labels: Labels, names_module: bool) -> Iterator[_Line]:
    label = labels[kernel.demangled]
    yield _Line()
    yield _Line(label + _declared(kernel.source) + (f" in {kernel.module}" if names_module else ""), style="bold cyan")
    if "..." in label or "#" in label:
        yield _Line(f"in full: {kernel.demangled}", 2, "dim")
    yield _Line(" ".join(_frame(kernel)), 2)
    yield _Line(" ".join(wording.occupancy(kernel)), 2, "red" if kernel.over_limit else "")
    if bounds := wording.launch_bounds(kernel):
        yield _Line(bounds, 2)
    variable_labels = labels_of_variables(kernel.variables)
    by_name = dict(zip((one.name for one in kernel.variables), variable_labels, strict=True))
    if kernel.banks and (banks := " ".join(wording.banks(kernel.banks, by_name))):
        yield _Line(banks, 2)
    yield from (_Line(sentence, 2) for sentence in wording.relayout(kernel, by_name))
    yield from (_Line(sentence, 2) for sentence in (wording.races(kernel.races) if kernel.races else ()))
    if kernel.variables:
        yield _Line(_COLUMNS.format("Address", "Size", "Addressing", "Variable"), 1, "dim")
    given: set[tuple[str, str]] = set()
    common = _common_reason(kernel.variables)
    for one, name in zip(kernel.variables, variable_labels, strict=True):
        address = hex(one.address) if one.addressing == "barrier" else one.address
        size = f"{kernel.work_items} x {one.size}" if one.stride else one.size
        yield _Line(_COLUMNS.format(address, size, one.addressing, name + _declared(one.source)), 1, "bold")
        if len(one.path) > 1:
            yield _Line("by " + " -> ".join(labels[name] for name in one.path), _DETAIL_INDENT)
        yield from () if common else _sharing(one, by_name, given)
    if common:
        yield _Line(f"Not overlaid: {common}", 2)
    yield from _decisions([decision for decision in kernel.allocas if not decision.done], labels, "promoted")


def _declared(source: SourceName | None) -> str:
    return f" ({source.place})" if source else ""


def _frame(kernel: KernelReport) -> Iterator[str]:
    # While the launch adds an unknown amount, the budget only says that the frame must not grow.
    budget = f"a budget of {kernel.budget} and " * (kernel.dynamic_size is not None)
    yield f"{kernel.size} bytes on {kernel.processor}, with {budget}a limit of {kernel.limit}."
    if kernel.dynamic_size:
        yield f"The launch adds {kernel.dynamic_size}."
    if not kernel.is_exact:
        yield "llc may add to the frame."
    yield wording.layout(kernel)


def _common_reason(variables: Sequence[VariableReport]) -> str:
    """Why nothing shares bytes, if there are several variables and that is all there is to say of each."""
    given = [apart for one in variables for apart in one.kept_apart]
    is_general = not any(one.shares_with for one in variables) and not any(apart.others for apart in given)
    is_of_all = len(given) == len(variables) > 1 and len({apart.reason for apart in given}) == 1
    return given[0].reason if is_general and is_of_all else ""


def _sharing(variable: VariableReport, by_name: Labels, given: set[tuple[str, str]]) -> Iterator[_Line]:
    """`given` holds the pairs whose reason stands further up, and gains this variable's."""
    if variable.shares_with:
        others = ", ".join(by_name.get(name, name) for name in variable.shares_with)
        yield _Line(f"shares bytes with {others}", _DETAIL_INDENT, "green")
    groups: dict[str, list[str]] = defaultdict(list)
    for apart in variable.kept_apart:
        is_given = apart.others and all((other, variable.name) in given for other in apart.others)
        groups["see above" if is_given else apart.reason] += [by_name.get(name, name) for name in apart.others]
        given.update((variable.name, other) for other in apart.others)
    for reason, names in groups.items():
        yield _Line(f"not overlaid{f' with {_listed(names)}' if names else ''}: {reason}", _DETAIL_INDENT)


def _decisions(decisions: Iterable[DecisionReport], labels: Labels, verb: str) -> Iterator[_Line]:
    groups = defaultdict(list)
    for one in decisions:
        source = one.source if isinstance(one, AllocaReport) else None
        subject = source.name + _declared(source) if source else f"{one.subject} in {labels[one.function]}"
        groups[one.done, one.reason].append(subject)
    for (done, reason), subjects in groups.items():
        yield _Line(f"{verb.capitalize() if done else f'Not {verb}'}: {reason}", 2)
        yield _Line(_listed(subjects), 4)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
