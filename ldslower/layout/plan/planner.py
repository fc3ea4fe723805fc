"""The planner's steps in order: link, fix what must be fixed, find sharing, promote, pack, and split by module."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ldslower.amdgpu.launch import Launches
from ldslower.amdgpu.patterns import check_options
from ldslower.amdgpu.target import require_limit
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.plans import ModulePlan
from ldslower.formats.summaries import ModuleSummary
from ldslower.formats.traces import TraceOf
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.departure import depart_or_conform
from ldslower.layout.plan.frame import Frame, Restraint, open_frame
from ldslower.layout.plan.launches import late_launches, with_late_launches
from ldslower.layout.plan.layout import Layout
from ldslower.layout.plan.model import Plan
from ldslower.layout.plan.notes import notes_for
from ldslower.layout.plan.promotion import Promotion
from ldslower.layout.plan.second_run import confirm
from ldslower.layout.plan.settle import settle
from ldslower.layout.plan.split.boundary import refuse_unseen_callees
from ldslower.layout.plan.split.module import split_off
from ldslower.layout.plan.split.whole import Whole
from ldslower.layout.plan.weighing import Spread, in_turn, weigh
from ldslower.options import Options
from ldslower.settings import Planning


@dataclass(frozen=True)
class Hints:
    """What is known from outside the summaries."""

    addresses: Mapping[Symbol, int] = field(default_factory=dict)
    """The fixed addresses of a previous plan."""
    kernel_ids: Mapping[Symbol, int] = field(default_factory=dict)
    occupancies: Mapping[Symbol, int] = field(default_factory=dict)
    """What llc reported for each kernel, under `--tune`."""
    restraints: Mapping[Symbol, Restraint] = field(default_factory=dict)
    """What kernels give up, because llc's code for them was worse or no better in an earlier attempt."""
    may_exceed_limit: bool = False
    """For a report: lay out the kernels that do not fit too. Such a plan must not be applied."""
    tracers: Mapping[str, TraceOf] = field(default_factory=dict)
    """For each module, by name, that was summarised without traces."""
    spread: Spread = in_turn
    """Runs the work for the kernels that are traced."""


@dataclass(frozen=True)
class Planned:
    """One plan in its two forms: by kernel for people, and by module for the rewrite."""

    program: Program
    plan: Plan
    """Its kernels are in the order of the program's."""
    modules: tuple[ModulePlan, ...]
    """In the order of the program's units."""
    notes: tuple[str, ...]


def make_plan(summaries: Sequence[ModuleSummary], options: Options, hints: Hints) -> Planned:
    planning, is_tightest = Planning.of(options), options.strategy == "table"
    for processor in sorted({processor for summary in summaries for processor in summary.processors}):
        require_limit(processor, options.max_lds)
    if not any(summary.is_sanitized for summary in summaries):
        check_options([one.name for summary in summaries for one in summary.functions if one.kernel], options)
    launches = {summary.name: late_launches(summary, options) for summary in summaries}
    summaries = [with_late_launches(summary, launches[summary.name]) for summary in summaries]
    program = Program(summaries, options.whole_program, options.super_align and not is_tightest, options.no_lds_in)
    refuse_unseen_callees(program)
    _check_initializers(program, options)
    restraints = defaultdict(lambda: Restraint.NONE, hints.restraints)
    frames = [open_frame(program, kernel, options, restraints[kernel.symbol]) for kernel in program.kernels]
    confirm(program, frames)
    addressing = Addressing(program, frames, planning, hints.addresses)
    addressing.fix_what_must_be()
    weighed, settled = weigh(frames, planning, addressing, hints.tracers, hints.spread), {}
    for frame in frames:
        if weighed[frame].size > frame.room and not hints.may_exceed_limit:
            raise frame.over_limit(weighed[frame].size, weighed[frame].reuse)
    reuse, sizes = {one: weighed[one].reuse for one in frames}, {one: weighed[one].size for one in frames}
    promoted = Promotion(program, frames).choose(sizes, hints.occupancies, planning.promote)
    addressing.fix_within_budgets(promoted)
    for frame in frames:
        ours = settle(frame, promoted[frame], planning.super_align, is_tightest or not frame.shape.processor.is_known)
        settled[frame] = depart_or_conform(frame, reuse[frame], ours, addressing, planning)
        _check_growth(frame, settled[frame].size)
    addressing.fix_where_all_agree(settled)
    layouts = [
        Layout(one, weighed[one].lower_bound, reuse[one], promoted[one], settled[one], addressing) for one in frames
    ]
    return _split_up(Whole(program, planning, addressing, layouts, hints.kernel_ids), launches)


def _split_up(whole: Whole, launches: Mapping[str, Launches]) -> Planned:
    """Gives each module its share of the layouts."""
    program = whole.program
    parts = [split_off(whole, unit, launches[unit.name]) for unit in program.units]
    kernels = tuple(kernel for _, kernels in parts for kernel in kernels)
    distributed = tuple(decision for unit in program.units for decision in unit.summary.distributed)
    plan = Plan(kernels, len(whole.lookups), distributed)
    return Planned(program, plan, tuple(module for module, _ in parts), notes_for(program, plan))


def _check_initializers(program: Program, options: Options) -> None:
    zeroed = [f"@{variable.name}" for variable in program.variables.values() if variable.zeroed]
    if zeroed and not options.zero_init:
        raise LowerError(
            f"the LDS variable{'s' * (len(zeroed) > 1)} {', '.join(zeroed[:5])} must start as zeros, which the "
            "hardware does not provide; pass --zero-init to have the kernels clear them, or make the initializer poison"
        )


def _check_growth(frame: Frame, size: int) -> None:
    kernel = frame.kernel
    if frame.is_frozen and size != kernel.summary.declared_frame[0]:
        user = "its code" if kernel.summary.has_fixed_size else f"the module that defines @{kernel.undefined[0].name}"
        raise LowerError(
            f"the frame of kernel @{kernel.name} must grow, but {user} "
            f"may have been told where its dynamic LDS starts; {LOWER_THE_ORIGINALS}"
        )
