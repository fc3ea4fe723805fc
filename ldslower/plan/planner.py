"""The planner's steps, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ldslower.amdgpu.target import require_limit
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.link.program import Program
from ldslower.link.symbols import Symbol
from ldslower.link.variables import Variable
from ldslower.options import Options
from ldslower.overlay.trace import TraceOf
from ldslower.plan.addressing import Addressing
from ldslower.plan.constants import constant_columns
from ldslower.plan.departure import depart_or_conform
from ldslower.plan.edits import ModulePlan
from ldslower.plan.frame import Frame, Restraint, open_frame
from ldslower.plan.launches import check_patterns, late_launches, with_late_launches
from ldslower.plan.layout import Layout
from ldslower.plan.model import Plan
from ldslower.plan.notes import notes_for
from ldslower.plan.promotion import Promotion
from ldslower.plan.reuse import find_sharing
from ldslower.plan.second_run import confirm
from ldslower.plan.settle import settle
from ldslower.plan.split import Splitter
from ldslower.plan.tables import Tables
from ldslower.summary.model import ModuleSummary


@dataclass(frozen=True)
class Hints:
    """What is known from outside the summaries."""

    addresses: Mapping[Symbol, int] = field(default_factory=dict)
    """The fixed addresses of a previous plan."""
    kernel_ids: Mapping[Symbol, int] = field(default_factory=dict)
    occupancies: Mapping[Symbol, int] = field(default_factory=dict)
    """What llc reported for each kernel, under `--tune`."""
    restraints: Mapping[Symbol, Restraint] = field(default_factory=dict)
    """What kernels give up, because llc made worse code of them in an earlier attempt."""
    may_exceed_limit: bool = False
    """For a report: lay out the kernels that do not fit too. Such a plan must not be applied."""
    tracers: Mapping[str, TraceOf] = field(default_factory=dict)
    """For each module, by name, that was summarised without traces."""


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
    is_tightest = options.strategy == "table"
    for processor in sorted({processor for summary in summaries for processor in summary.processors}):
        require_limit(processor, options.max_lds)
    check_patterns(summaries, options)
    launches = {summary.name: late_launches(summary, options) for summary in summaries}
    summaries = [with_late_launches(summary, launches[summary.name]) for summary in summaries]
    program = Program(summaries, options.whole_program, options.super_align and not is_tightest)
    _check_initializers(program, options)
    frames = [open_frame(program, kernel, options) for kernel in program.kernels]
    confirm(program, frames)
    addressing = Addressing(program, frames, options, hints.addresses)
    addressing.fix_what_must_be()
    sizes = {}
    for frame in frames:
        frame.restraint = max(frame.restraint, hints.restraints.get(frame.kernel.symbol, Restraint.NONE))
        find_sharing(frame, options, addressing, hints.tracers.get(frame.kernel.unit.name))
        sizes[frame] = _tightest_size(frame, is_tightest, hints.may_exceed_limit)
    promotion = Promotion(program, frames)
    promotion.choose(sizes, hints.occupancies, options.promote)
    addressing.fix_within_budgets()
    settled = {}
    for frame in frames:
        ours = settle(frame, options.super_align, is_tightest or not frame.shape.processor.is_known)
        settled[frame] = depart_or_conform(frame, ours, addressing, options)
        _check_growth(frame, settled[frame].size)
    addressing.fix_where_all_agree({frame: found.addresses for frame, found in settled.items()})
    layouts = [Layout(frame, settled[frame], addressing, promotion.slots[frame]) for frame in frames]
    constants = constant_columns(program, layouts) if options.strategy in ("auto", "hybrid") else {}
    tables = Tables(program, {layout.frame.kernel: layout.cells for layout in layouts}, hints.kernel_ids, constants)
    splitter = Splitter(program, options, addressing, layouts, tables, _needing_empty_tables(program, addressing))
    modules = tuple(replace(splitter.module_plan(unit), late_launches=launches[unit.name]) for unit in program.units)
    edits = [edit for module in modules for edit in module.kernels]
    kernels = tuple(
        layout.plan(edit, constants, splitter.departures[layout]) for layout, edit in zip(layouts, edits, strict=True)
    )
    distributed = tuple(decision for unit in program.units for decision in unit.summary.distributed)
    plan = Plan(kernels, len(splitter.lookups), distributed)
    return Planned(program, plan, modules, notes_for(program, plan))


def _check_initializers(program: Program, options: Options) -> None:
    zeroed = [f"@{variable.name}" for variable in program.variables.values() if variable.zeroed]
    if zeroed and not options.zero_init:
        raise LowerError(
            f"the LDS variable{'s' * (len(zeroed) > 1)} {', '.join(zeroed[:5])} must start as zeros, which the "
            "hardware does not provide; pass --zero-init to have the kernels clear them, or make the initializer poison"
        )


def _tightest_size(frame: Frame, search: bool, may_exceed_limit: bool) -> int:
    room = frame.limit - (frame.dynamic_size or 0)
    packing = frame.pack(search=search or bool(frame.compatible))
    if frame.size_at(packing.end) > room:
        packing = frame.pack(search=True)
    size, frame.lower_bound = frame.size_at(packing.end), packing.lower_bound
    if size > room and not may_exceed_limit:
        raise frame.over_limit(size)
    return size


def _check_growth(frame: Frame, size: int) -> None:
    kernel = frame.kernel
    if frame.is_frozen and size != kernel.summary.declared_frame[0]:
        user = "its code" if kernel.summary.has_fixed_size else f"the module that defines @{kernel.undefined[0].name}"
        raise LowerError(
            f"the frame of kernel @{kernel.name} must grow, but {user} "
            f"may have been told where its dynamic LDS starts; {LOWER_THE_ORIGINALS}"
        )


def _needing_empty_tables(program: Program, addressing: Addressing) -> set[Variable]:
    """Variables that no kernel reaches, but that LLVM's pass, with its coarser call graph, would think one does.

    It aborts on finding them without an address. A table without rows hides them, and a later run can fill it.
    """
    bodies = [kernel.function for kernel in program.kernels]
    bodies += (one for symbol, found in program.copies.items() if symbol in program.calls.reached for _, one in found)
    # llc calls constructors through pointers.
    if program.is_whole or not (program.constructors or any(body.has_computed_call for body in bodies)):
        return set()
    if not any(kernel.variables for kernel in program.kernels) and program.constructors:
        return set()
    suspects = (
        program.calls.reach.below([*program.calls.taken, *program.aliased])
        - program.calls.reached
        - program.calls.reached_by_shaders
    )
    return {
        variable
        for variable, users in program.users.items()
        if variable.kind in ("static", "dynamic") and variable.address is None and variable not in addressing.holders
        if not suspects.isdisjoint(users)
    }
