"""Decides whether llc may promote the allocas that a kernel has left, and so add to its frame."""

from typing import NamedTuple

from ldslower.decisions import Reason, because
from ldslower.formats.allocas import EVERY_ALLOCA
from ldslower.layout.link.program import Kernel, Program
from ldslower.layout.plan.frame import Restraint
from ldslower.layout.plan.layout import Layout


class Guard(NamedTuple):
    """What llc may do to one frame. If neither flag is set, llc has nothing to promote anyway."""

    stops_llc: bool = False
    may_grow: bool = False
    explicit_uses: tuple[str, ...] = ()
    """The globals that the kernel must name, so that llc counts them when it promotes."""


def guard_for(layout: Layout, promote: bool, has_dynamic_symbol: bool) -> Guard:
    frame, addressing = layout.frame, layout.addressing
    if not _has_allocas_left(layout) or has_dynamic_symbol or frame.kernel.summary.has_lds_arguments:
        return Guard()
    # llc knows nothing of --max-lds.
    if frame.limit < frame.shape.processor.limit and frame.restraint < Restraint.GUARD:
        return Guard(stops_llc=True)
    if promote and (not _is_left_to_llc(layout) or obstacle_to_llc(frame.program, frame.kernel)):
        return Guard(stops_llc=True)
    # llc counts only the globals that the kernel itself names. If they are less than the real frame, it would promote
    # into room that is not there, so it must be stopped.
    names = frame.program.names[frame.kernel.unit]
    here = [one for one in frame.space.placed if names.get(one.symbol.name, (None,))[0] is one]
    here = [one for one in here if one.address is not None or one in addressing.fixed]
    counted = sum(one.size for one in here) + sum(run.size for run in layout.runs.all)
    if addressing.module and any(one in addressing.module.offsets for one in frame.space.placed):
        counted += addressing.module.item.size
    if frame.shape.groups(counted) > frame.shape.groups(layout.settled.size) or frame.dynamic_align:
        return Guard(stops_llc=True)
    return Guard(may_grow=True, explicit_uses=tuple(one.symbol.name for one in here))


def obstacle_to_llc(program: Program, kernel: Kernel) -> Reason | None:
    """Why it would be wrong for llc to promote the kernel's allocas. llc checks none of this itself."""
    if len(kernel.summary.declared_frame) == 2:
        return because('its "amdgpu-lds-size" states the most that it may have')
    functions = kernel.function, *program.bodies_called_by(kernel)
    return next(filter(None, (function.slice_obstacle for function in functions)), None)


def _has_allocas_left(layout: Layout) -> bool:
    program, kernel = layout.frame.program, layout.frame.kernel
    callees = program.bodies_called_by(kernel)
    own = sum(candidate.is_own for candidate, _ in layout.promoted.slots)
    # The link of several modules may inline any callee, and bring its allocas into the kernel.
    is_linked = len(program.units) > 1
    return len(kernel.function.allocas) > own or any(is_linked or one.is_always_inlined for one in callees)


def _is_left_to_llc(layout: Layout) -> bool:
    """Should llc promote as it would alone?

    It should where we have no better plan, and where it can promote what we cannot, as after it inlines a function.
    """
    frame, program, kernel = layout.frame, layout.frame.program, layout.frame.kernel
    if frame.restraint or not (
        layout.settled.departure or frame.space.placed or len(program.units) > 1 or _tempts_llc(layout)
    ):
        return True
    promoted = {(candidate.symbol, slot.alloca) for candidate, slot in layout.promoted.slots}
    return any(
        alloca.name == EVERY_ALLOCA or alloca.enters_inlined or alloca.stays_because("never accessed")
        for alloca in kernel.function.allocas
    ) or any(
        not alloca.stays_because("in registers") and (symbol, alloca.name) not in promoted
        for symbol in kernel.callees
        for _, function in program.copies[symbol]
        if function.is_always_inlined
        for alloca in function.allocas
    )


def _tempts_llc(layout: Layout) -> bool:
    """Would llc promote an alloca for which our budget had no room?

    A wrong answer is harmless: the kernel then has a guard that it does not need, or what llc alone would give it.
    """
    frame, size = layout.frame, layout.settled.size
    room = frame.shape.llc_budget(size) - size
    wanted = (one for one in frame.kernel.function.allocas if one.llc_would and not one.obstacle)
    return layout.promoted.is_short_of_room and any(one.size * frame.items <= room for one in wanted)
