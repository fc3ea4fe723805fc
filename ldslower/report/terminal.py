"""The report as text: a table of the kernels, then each kernel's variables."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ldslower.decisions import Decision
from ldslower.report.labels import labels_for
from ldslower.report.model import KernelReport, ModuleReport, Report, VariableReport

# Files and pipes get whole lines, for grep.
_UNWRAPPED = 1 << 16
_MOST_LISTED = 6
_COLUMNS = "{:>8}  {:>10}  {:<10}  {}"
_DETAIL_INDENT = 23

Labels = Mapping[str, str]


@dataclass(frozen=True)
class _Line:
    """Not a row of a table, since rich takes milliseconds over each table and there may be thousands of kernels."""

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
        console = Console(file=stream, width=_UNWRAPPED, height=1, color_system=None, legacy_windows=False)
    for part in _parts(report, labels_for(report)):
        if isinstance(part, Table):
            console.print(part)
        elif for_terminal and part.text:
            console.print(Padding(_text(part.text, part.style), (0, 0, 0, part.indent), expand=False))
        else:
            stream.write(f"{' ' * part.indent}{_printable(part.text)}\n")
    return "".join(line.rstrip() + "\n" for line in stream.getvalue().splitlines())


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _text(text: str, style: str = "") -> Text:
    """rich would read markup and emoji codes in a bare string."""
    return Text(_printable(text), style, overflow="fold")


def _parts(report: Report, labels: Labels) -> Iterator[Table | _Line]:
    yield _overview(report, labels) if report.kernels else _Line("There are no kernels.")
    if report.is_compared and report.kernels:
        yield from (_Line(), _Line("llc's figures, for the input -> for the output", style="bold"))
        yield _comparison(report, labels)
    for module in report.modules:
        yield from _errors(module)
    for kernel in report.kernels:
        if kernel.variables or kernel.allocas or kernel.size or kernel.dynamic_size != 0:
            yield from _kernel(kernel, labels, len(report.modules) > 1)
    for module in report.modules:
        if module.distribution:
            yield from (_Line(), _Line(f"Copies, scatters and gathers in {module.name}", style="bold"))
            yield from _decisions(module.distribution, labels, "distributed")
    if report.notes:
        yield from (_Line(), *(_Line(f"Note: {note}") for note in report.notes))


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("Kernel", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _overview(report: Report, labels: Labels) -> Table:
    table = _table("LDS", "Budget", "Limit", "Occupancy", "Next step")
    for kernel in report.kernels:
        added = "+?" if kernel.dynamic_size is None else f"+{kernel.dynamic_size}" if kernel.dynamic_size else ""
        if kernel.over_limit:
            step = f"over by {kernel.over_limit}"
        else:
            step = f"free {found.bytes_to_free} for {found.occupancy}" if (found := kernel.next_step) else "-"
        cells = labels[kernel.demangled], f"{kernel.size}{added}", kernel.budget, kernel.limit, kernel.occupancy, step
        table.add_row(*(_text(str(cell)) for cell in cells), style="bold red" if kernel.over_limit else None)
    return table


def _comparison(report: Report, labels: Labels) -> Table:
    table = _table("LDS", "Scratch", "Occupancy")
    for kernel in report.kernels:
        before, after = kernel.llc_input, kernel.llc_output
        table.add_row(
            _text(labels[kernel.demangled]),
            _change(before.lds if before else None, after.lds if after else None, 0),
            _change(before.scratch if before else None, after.scratch if after else None, -1),
            _change(before.occupancy if before else None, after.occupancy if after else None, 1),
        )
    return table


def _change(before: int | None, after: int | None, better: int) -> Text:
    """`better` is the sign of a welcome change. More LDS is neither good nor bad while occupancy holds."""
    gain = 0 if before is None or after is None else (after - before) * better
    shown = ("?" if figure is None else str(figure) for figure in (before, after))
    return _text(" -> ".join(shown), "green" if gain > 0 else "red" if gain < 0 else "")


def _errors(module: ModuleReport) -> Iterator[_Line]:
    for side, error in (("input", module.llc_input_error), ("output", module.llc_output_error)):
        if error:
            yield _Line(f"llc cannot compile the {side} of {module.name}:", style="yellow")
            yield from (_Line(line, 2) for line in error.splitlines())


def _kernel(kernel: KernelReport, labels: Labels, names_module: bool) -> Iterator[_Line]:
    yield _Line()
    yield _Line(labels[kernel.demangled] + (f" in {kernel.module}" if names_module else ""), style="bold cyan")
    yield from _in_full(kernel.demangled, labels, 2)
    yield _Line(" ".join(_standing(kernel)), 2, "red" if kernel.over_limit else "")
    if kernel.variables:
        yield _Line(_COLUMNS.format("Address", "Size", "Addressing", "Variable"), 1, "dim")
    by_name = {one.name: labels[one.demangled] for one in kernel.variables}
    for one in kernel.variables:
        address = hex(one.address) if one.addressing == "barrier" else one.address
        size = f"{kernel.work_items} x {one.size}" if one.stride else one.size
        yield _Line(_COLUMNS.format(address, size, one.addressing, labels[one.demangled]), 1, "bold")
        yield from _in_full(one.demangled, labels, _DETAIL_INDENT)
        yield _Line("by " + " -> ".join(labels[name] for name in one.path), _DETAIL_INDENT)
        yield from _sharing(one, by_name)
    yield from _decisions([decision for decision in kernel.allocas if not decision.done], labels, "promoted")


def _in_full(name: str, labels: Labels, indent: int) -> Iterator[_Line]:
    if labels[name] != name:
        yield _Line(f"in full: {name}", indent, "dim")


def _standing(kernel: KernelReport) -> Iterator[str]:
    yield f"{kernel.size} bytes on {kernel.processor}, for groups of up to {kernel.work_items} work-items."
    if kernel.dynamic_size is None:
        yield "The launch adds an unknown amount (see --dynamic-lds)."
    elif kernel.dynamic_size:
        yield f"The launch adds {kernel.dynamic_size}."
    if kernel.over_limit:
        yield f"That is {kernel.over_limit} bytes over the limit of {kernel.limit}."
    elif kernel.dynamic_size is None:
        yield f"Occupancy is at most {kernel.occupancy}."
    elif step := kernel.next_step:
        yield f"Occupancy {kernel.occupancy}; {step.bytes_to_free} bytes must go to reach {step.occupancy}."
    else:
        yield f"Occupancy {kernel.occupancy}; less LDS would not raise it."
    if kernel.llc_output and (built := kernel.llc_output.occupancy) and built < kernel.occupancy:
        yield f"Once it is compiled, llc reports {built}."
    if not kernel.is_exact:
        yield "llc may add to the frame."


def _sharing(variable: VariableReport, by_name: Labels) -> Iterator[_Line]:
    if variable.shares_with:
        others = ", ".join(by_name.get(name, name) for name in variable.shares_with)
        yield _Line(f"shares bytes with {others}", _DETAIL_INDENT, "green")
    for apart in variable.kept_apart:
        others = f" with {_listed([by_name.get(name, name) for name in apart.others])}" if apart.others else ""
        yield _Line(f"not overlaid{others}: {apart.reason}", _DETAIL_INDENT)


def _decisions(decisions: Iterable[Decision], labels: Labels, verb: str) -> Iterator[_Line]:
    groups = defaultdict(list)
    for one in decisions:
        groups[one.done, one.reason].append(f"{one.subject} in {labels[one.function]}")
    for (done, reason), subjects in groups.items():
        yield _Line(f"{verb.capitalize() if done else f'Not {verb}'}: {reason}", 2)
        yield _Line(_listed(subjects), 4)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
