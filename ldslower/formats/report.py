"""What a report says. These classes are the JSON format, field for field; docs/reports.md is its contract."""

import json
from dataclasses import dataclass
from typing import Literal

import msgspec

from ldslower.amdgpu.occupancy import Limit
from ldslower.formats.lint import Verdict
from ldslower.toolchain.assembly import Figures

FORMAT = "ldslower-report"
VERSION = 1
"""New fields leave it alone. It rises when a field goes, or changes its meaning."""

Addressing = Literal["field", "fixed", "table", "pinned", "earlier", "slice", "dynamic", "barrier"]
"""
field    A field of one of the kernel's structs, at a constant offset.
fixed    One address in every kernel that reaches it through a function.
table    A field of the kernel's structs, which functions look up in a table.
pinned   It came with an absolute address.
earlier  A member of a pinned struct, put there by an earlier lowering.
slice    A promoted alloca. Work-item i has `size` bytes at `address + i * stride`.
dynamic  Dynamic LDS, which starts where the frame ends.
barrier  A named barrier. Its address encodes its id, and is not in the frame.
"""


@dataclass(frozen=True)
class SourceName:
    """What debug information calls a kernel, a variable or an alloca, and where it is declared."""

    name: str
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Apart:
    """Why a variable does not share bytes with some others."""

    others: tuple[str, ...]
    """Empty for all of them."""
    reason: str


@dataclass(frozen=True)
class VariableReport:
    """One variable or promoted alloca in one kernel."""

    name: str
    demangled: str
    source: SourceName | None
    address: int
    size: int
    align: int
    stride: int
    """Of a promoted alloca: from one work-item's copy to the next. Otherwise 0."""
    addressing: Addressing
    holder: str | None
    path: tuple[str, ...]
    phases: tuple[int, ...] | None
    """None where they are not known, or it keeps its bytes throughout."""
    shares_with: tuple[str, ...]
    kept_apart: tuple[Apart, ...]


@dataclass(frozen=True)
class NextStep:
    """The next higher occupancy, and the bytes that would have to go for it."""

    occupancy: int
    bytes_to_free: int


@dataclass(frozen=True)
class Attained:
    """The occupancy of groups of one size, with every limit counted."""

    work_items: int
    occupancy: int
    limited_by: tuple[Limit, ...]
    counts_registers: bool
    next_step: NextStep | None


@dataclass(frozen=True)
class LaneReport:
    """What one active lane asks of the banks."""

    lane: int
    phase: int
    """Only lanes of one phase can conflict."""
    offset: int
    banks: tuple[int, ...]


@dataclass(frozen=True)
class WorstAccess:
    """The access that loses the most cycles, and the wave that fares worst in it."""

    variable: str
    position: str
    kind: str
    size: int
    depends_on: str
    cycles: int
    ideal_cycles: int
    ways: int
    wave: int
    bank_count: int
    lanes: tuple[LaneReport, ...]


@dataclass(frozen=True)
class Banks:
    """The predicted LDS cycles of one work-group."""

    cycles: int
    ideal_cycles: int
    coverage: float
    group: tuple[int, int, int]
    is_group_guessed: bool
    worst: WorstAccess | None


@dataclass(frozen=True)
class DecisionReport:
    """A `Decision`, with its names demangled and its reason worded."""

    function: str
    subject: str
    done: bool
    reason: str


@dataclass(frozen=True)
class RelayoutReport:
    """What `--relayout` did about one kernel's bank conflicts."""

    cycles_before: int
    cycles_after: int
    variables: tuple[DecisionReport, ...]


@dataclass(frozen=True)
class AllocaReport(DecisionReport):
    """What became of one alloca."""

    source: SourceName | None


@dataclass(frozen=True)
class FindingReport:
    """A finding of lint."""

    rule: str
    is_error: bool
    position: str
    message: str


@dataclass(frozen=True)
class Races:
    """Lint's verdict on a kernel, and its findings."""

    verdict: Verdict
    groups: tuple[tuple[int, int, int], ...]
    """The known work-groups, which are those that a proof is for."""
    reason: str | None
    """Why it is undecided."""
    findings: tuple[FindingReport, ...]


@dataclass(frozen=True)
class Bounded:
    """What llc makes of a kernel whose bound is the largest group that it is launched with."""

    work_items: int
    llc_output: Figures


@dataclass(frozen=True)
class KernelReport:
    """One kernel's frame, what bounds it, and what llc made of it."""

    name: str
    demangled: str
    source: SourceName | None
    module: str
    processor: str
    work_items: int
    is_launch_known: bool
    size: int
    dynamic_size: int | None
    """What the launch adds; None if that is unknown."""
    is_exact: bool
    lower_bound: int
    budget: int
    limit: int
    over_limit: int
    occupancy: int
    """As far as LDS decides it; 0 for a kernel that is over its limit."""
    next_step: NextStep | None
    attained: Attained | None
    """None on a processor that ldslower does not know."""
    attained_if_smaller: Attained | None
    """For a common size of group, where the kernel gives only a larger bound."""
    phases: int
    added_barriers: int
    departure: str | None
    llc_input: Figures | None
    llc_output: Figures | None
    banks: Banks | None
    relayout: RelayoutReport | None
    variables: tuple[VariableReport, ...]
    allocas: tuple[AllocaReport, ...]
    races: Races | None = None
    if_bounded: Bounded | None = None


@dataclass(frozen=True)
class ModuleReport:
    """What concerns a module and no single kernel."""

    name: str
    llc_input_error: str | None
    llc_output_error: str | None
    distribution: tuple[DecisionReport, ...]
    compiler: str = "llc"
    """Whose figures its kernels have."""


@dataclass(frozen=True)
class Report:
    """All that any form of the report shows."""

    is_compared: bool
    lookups: int
    notes: tuple[str, ...]
    modules: tuple[ModuleReport, ...]
    kernels: tuple[KernelReport, ...]


def document_of(report: Report) -> dict[str, object]:
    return {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(report)}


def render_json(report: Report) -> str:
    return msgspec.json.format(json.dumps(document_of(report)), indent=1) + "\n"
