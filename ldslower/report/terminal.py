"""The report as text: a table of the kernels, then each kernel's variables."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ldslower.decisions import Decision
from ldslower.report.model import KernelReport, ModuleReport, Report, VariableReport
from ldslower.report.names import abbreviated

# Files and pipes get whole lines, for grep.
_UNWRAPPED = 1 << 16
_MOST_LISTED = 6


def render_text(report: Report, for_terminal: bool = False) -> str:
    """Plain unless it is for a terminal, whose width and colours it then uses."""
    stream = io.StringIO()
    if for_terminal:
        terminal = Console()
        console = Console(file=stream, width=terminal.width, force_terminal=not terminal.legacy_windows)
    else:
        console = Console(file=stream, width=_UNWRAPPED, height=1, color_system=None, legacy_windows=False)
    for part in _parts(report):
        console.print(part)
    return "".join(line.rstrip() + "\n" for line in stream.getvalue().splitlines())


def _text(text: str, style: str = "") -> Text:
    """All that holds a name goes through here: rich reads no markup in a Text, and control codes are spelt out."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return Text(text, style, overflow="fold")


def _parts(report: Report) -> Iterator[RenderableType]:
    yield _overview(report) if report.kernels else _text("There are no kernels.")
    if report.is_compared and report.kernels:
        yield from ("", _text("llc's figures, for the input -> for the output", "bold"), _comparison(report))
    for module in report.modules:
        yield from _errors(module)
    for kernel in report.kernels:
        if kernel.variables or kernel.allocas or kernel.size:
            yield from _kernel(kernel, len(report.modules) > 1)
    for module in report.modules:
        if module.distribution:
            yield from ("", _text(f"Copies, scatters and gathers in {module.name}", "bold"))
            yield from _decisions(module.distribution, "distributed")
    if report.notes:
        yield ""
        yield from (_text(f"Note: {note}") for note in report.notes)


def _table(*headings: str, left: Sequence[str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold dim")
    for heading in headings:
        is_name = heading in ("Kernel", "Variable")
        table.add_column(heading, justify="left" if heading in left else "right", no_wrap=not is_name, overflow="fold")
    return table


def _overview(report: Report) -> Table:
    table = _table("Kernel", "LDS", "Budget", "Limit", "Occupancy", "Next step", left=("Kernel", "Next step"))
    for kernel in report.kernels:
        added = "+?" if kernel.dynamic_size is None else f"+{kernel.dynamic_size}" if kernel.dynamic_size else ""
        if kernel.over_limit:
            step = f"over by {kernel.over_limit}"
        else:
            step = f"-{found.bytes_to_free} for {found.occupancy}" if (found := kernel.next_step) else "-"
        cells = f"{kernel.size}{added}", kernel.budget, kernel.limit, kernel.occupancy, step
        row = (_text(str(cell)) for cell in (abbreviated(kernel.demangled), *cells))
        table.add_row(*row, style="bold red" if kernel.over_limit else None)
    return table


def _comparison(report: Report) -> Table:
    table = _table("Kernel", "LDS", "Scratch", "Occupancy", left=("Kernel",))
    for kernel in report.kernels:
        before, after = kernel.llc_input, kernel.llc_output
        table.add_row(
            _text(abbreviated(kernel.demangled)),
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


def _errors(module: ModuleReport) -> Iterator[RenderableType]:
    for side, error in (("input", module.llc_input_error), ("output", module.llc_output_error)):
        if error:
            yield _text(f"llc cannot compile the {side} of {module.name}:", "yellow")
            yield from (_indented(_text(line)) for line in error.splitlines())


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2), expand=False)


def _kernel(kernel: KernelReport, names_module: bool) -> Iterator[RenderableType]:
    yield ""
    yield _text(kernel.demangled + (f" in {kernel.module}" if names_module else ""), "bold cyan")
    yield _indented(_text(" ".join(_standing(kernel)), "red" if kernel.over_limit else ""))
    if kernel.variables:
        counts = Counter(abbreviated(one.demangled) for one in kernel.variables)
        # Instances of one template differ only in what an abbreviation drops.
        labels = {
            one.name: one.demangled if counts[abbreviated(one.demangled)] > 1 else abbreviated(one.demangled)
            for one in kernel.variables
        }
        table = _table("Address", "Size", "Addressing", "Variable", left=("Addressing", "Variable"))
        for one in kernel.variables:
            lines = [_text(labels[one.name], "bold"), *(_text(f"  {line}") for line in _details(one, labels))]
            address = hex(one.address) if one.addressing == "barrier" else str(one.address)
            size = f"{kernel.work_items} x {one.size}" if one.stride else str(one.size)
            table.add_row(Text(address), Text(size), Text(one.addressing), Text("\n", overflow="fold").join(lines))
        yield _indented(table)
    yield from _decisions([decision for decision in kernel.allocas if not decision.done], "promoted")


def _standing(kernel: KernelReport) -> Iterator[str]:
    yield f"{kernel.size} bytes on {kernel.processor}, for groups of up to {kernel.work_items} work-items."
    if kernel.dynamic_size is None:
        yield "The launch adds an unknown amount (see --dynamic-lds)."
    elif kernel.dynamic_size:
        yield f"The launch adds {kernel.dynamic_size}."
    if not kernel.is_exact:
        yield "llc may add to the frame."
    if kernel.over_limit:
        yield f"That is {kernel.over_limit} bytes over the limit of {kernel.limit}."
    elif step := kernel.next_step:
        yield f"Occupancy {kernel.occupancy}; {step.bytes_to_free} bytes must go to reach {step.occupancy}."
    else:
        yield f"Occupancy {kernel.occupancy}; less LDS would not raise it."
    if kernel.llc_output and (built := kernel.llc_output.occupancy) and built < kernel.occupancy:
        yield f"Once it is compiled, llc reports {built}."


def _details(variable: VariableReport, labels: Mapping[str, str]) -> Iterator[str]:
    yield "by " + " -> ".join(map(abbreviated, variable.path))
    if variable.shares_with:
        yield "shares bytes with " + ", ".join(labels.get(name, name) for name in variable.shares_with)
    for apart in variable.kept_apart:
        others = f" with {_listed([labels.get(name, name) for name in apart.others])}" if apart.others else ""
        yield f"not overlaid{others}: {apart.reason}"


def _decisions(decisions: Iterable[Decision], verb: str) -> Iterator[RenderableType]:
    groups = defaultdict(list)
    for one in decisions:
        groups[one.done, one.reason].append(f"{one.subject} in {abbreviated(one.function)}")
    for (done, reason), subjects in groups.items():
        yield _indented(_text(f"{verb.capitalize() if done else f'Not {verb}'}: {_listed(subjects)}: {reason}"))


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
