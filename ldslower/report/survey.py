"""The report of independent modules, worst kernel first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ldslower.amdgpu.target import processor_named
from ldslower.errors import printable
from ldslower.formats.report import KernelReport, Report
from ldslower.ir.labels import labels_of
from ldslower.report.terminal import occupancy_cells

_HEADINGS = ("Occupancy", "LDS", "Scratch", "Limited by", "Next step", "Processor", "Module", "Kernel")
_NUMERIC_COLUMNS = 3


def merged(reports: Sequence[Report], notes: Sequence[str]) -> Report:
    """A note that many of `reports` have is given once."""
    kernels = sorted((kernel for report in reports for kernel in report.kernels), key=_rank)
    modules = defaultdict[str, list[str]](list)
    for report in reports:
        for note in report.notes:
            modules[note] += [module.name for module in report.modules[:1]]
    counted = {note: names if len(names) < 4 else [f"{len(names)} modules"] for note, names in modules.items()}
    own = (f"{name}: {note}" for note, names in counted.items() for name in names)
    return Report(
        is_compared=any(report.is_compared for report in reports),
        lookups=sum(report.lookups for report in reports),
        notes=(*notes, *own),
        modules=tuple(module for report in reports for module in report.modules),
        kernels=tuple(kernels),
    )


def occupancy_of(kernel: KernelReport) -> int:
    if kernel.over_limit or kernel.attained is None:
        return kernel.occupancy
    return kernel.attained.occupancy


def _scratch(kernel: KernelReport) -> int | None:
    return kernel.llc_output.scratch if kernel.llc_output else None


def _rank(kernel: KernelReport) -> tuple[int, float, int, int, str, str]:
    """The names come last, so that the order of the arguments does not matter."""
    size = kernel.size + (kernel.dynamic_size or 0)
    # Eight waves fill a gfx90a, and are half of what a gfx1100 holds.
    share = occupancy_of(kernel) / processor_named(kernel.processor).most_waves
    return -kernel.over_limit, share, -(_scratch(kernel) or 0), -size, kernel.module, kernel.name


def render_survey(report: Report) -> str:
    """A whole line for each kernel, with the long names last, so that `head` and `grep` work on it."""
    labels = labels_of(kernel.demangled for kernel in report.kernels)
    rows = [_HEADINGS, *(tuple(map(_on_one_line, _cells(one, labels[one.demangled]))) for one in report.kernels)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [_aligned(row, widths) for row in rows] if report.kernels else ["There are no kernels."]
    if remarks := list(map(_on_one_line, _remarks(report))):
        lines += ["", *remarks]
    return "".join(f"{line}\n" for line in lines)


def _cells(kernel: KernelReport, label: str) -> tuple[str, ...]:
    added = "+?" if kernel.dynamic_size is None else f"+{kernel.dynamic_size}" if kernel.dynamic_size else ""
    occupancy, limits, step = occupancy_cells(kernel)
    scratch = "?" if _scratch(kernel) is None else str(_scratch(kernel))
    return occupancy, f"{kernel.size}{added}", scratch, limits, step, kernel.processor, kernel.module, label


def _remarks(report: Report) -> Iterator[str]:
    for module in report.modules:
        if module.llc_output_error:
            yield f"Note: {module.name}: llc gave no figures: {module.llc_output_error.splitlines()[0]}"
    yield from (f"Note: {note}" for note in report.notes)


def _on_one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def _aligned(row: Sequence[str], widths: Sequence[int]) -> str:
    cells = (
        cell.rjust(width) if column < _NUMERIC_COLUMNS else cell.ljust(width)
        for column, (cell, width) in enumerate(zip(row, widths, strict=True))
    )
    return "  ".join(cells).rstrip()
