"""Finds the variables of a frame whose accesses are all in the kernel's trace. `overlay` says which may share bytes."""

from collections import defaultdict

from ldslower.decisions import Reason, because
from ldslower.formats.traces import Trace, TraceOf
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Restraint, Reuse
from ldslower.layout.plan.llvm_layout import llvm_layout
from ldslower.overlay.conflicts import Compatible
from ldslower.overlay.selection import TURNED_OFF
from ldslower.overlay.sharing import KeptApart, Sharing, choose_sharing
from ldslower.pack.packer import Partners
from ldslower.settings import Planning

_NOT_TRACED = because("code that was not followed can reach it")
_NO_GAIN = because("sharing could not save the kernel a granule")
_BY_POINTER = because("a function that is called through a pointer can reach it")
_BY_RECURSION = because("a recursive function can reach it")
_BY_COPIES = because("a function that several modules define can reach it")
_BY_OTHER_MODULE = because("a function in another module can reach it")
_BY_LATER_LINK = because("code that a later link adds could reach it (see --whole-program)")


def settled_without_trace(frame: Frame, planning: Planning, addressing: Addressing) -> Reuse | None:
    """The reasons, if it is plain already that nothing will share bytes."""
    if len(_static(frame)) < 2:
        return Reuse()
    reason = _why_not_weighed(frame, planning, addressing)
    return _all_apart(frame, reason) if reason else None


def _static(frame: Frame) -> list[Variable]:
    return [variable for variable in frame.kernel.variables if variable.kind == "static"]


def _all_apart(frame: Frame, reason: Reason) -> Reuse:
    static, free = _static(frame), frame.space.free
    if reason.kind == "alone" and sum(one in free for one in static) < 2:
        reason = because("the kernel's other variables have addresses already")
    return Reuse({one.name: reason if one in free else _why_placed(one) for one in static})


def find_sharing(frame: Frame, addressing: Addressing, trace_of: TraceOf | None) -> Reuse:
    """Tells the frame's space which pairs may share. Without `trace_of`, the trace comes from the kernel's summary."""
    kernel = frame.kernel
    trace = (
        trace_of(kernel.name) if trace_of else kernel.summary.trace or kernel.summary.untraced_because or _NOT_TRACED
    )
    if isinstance(trace, Reason):
        return _all_apart(frame, trace)
    kernel.trace = trace
    always_live, eligible = _sort_out(frame, trace, _static(frame), addressing)
    if len(eligible) < 2:
        return Reuse(always_live)
    sharing = _pair_up(frame, trace, eligible)
    names = tuple((index, variable.name) for index, variable in eligible.items())
    return Reuse(always_live, KeptApart(trace, names, sharing.barriers, sharing.most_variables), sharing.barriers)


def _why_not_weighed(frame: Frame, planning: Planning, addressing: Addressing) -> Reason | None:
    if frame.restraint >= Restraint.LAYOUT:
        return because("with shared bytes, llc made worse code of the kernel, or none better")
    if not planning.overlay:
        return TURNED_OFF
    if planning.allows_llvms_layout and not _might_gain(frame, addressing):
        return _NO_GAIN
    return None


def _might_gain(frame: Frame, addressing: Addressing) -> bool:
    """False only if the frame costs the same whether nothing shares bytes or everything does."""
    kernel, added = frame.kernel, frame.dynamic_size
    if added is None or frame.space.taken or len(frame.space.free) < 2 or kernel.summary.declared_frame:
        return True
    callees = frame.program.bodies_called_by(kernel)
    # Even a few saved bytes might make room for an alloca.
    if any(not alloca.obstacle for function in (kernel.function, *callees) for alloca in function.allocas):
        return True
    least, unshared = max(frame.space.free.values()).size, frame.space.padded_total
    if not any(map(addressing.is_in_table, frame.space.free)):
        unshared = max(unshared, llvm_layout(frame.space.free).size)
    most = frame.space.size_at(unshared) + added
    return most > frame.limit or not frame.shape.processor.is_known or not frame.shape.is_same_cost(least + added, most)


def _sort_out(
    frame: Frame, trace: Trace, static: list[Variable], addressing: Addressing
) -> tuple[dict[str, Reason], dict[int, Variable]]:
    """The variables that must keep their bytes, each with the reason, and the others by their indices in the trace."""
    always_live = {}
    names = frame.program.names[frame.kernel.unit]
    traced = {names[name][0]: index for index, name in enumerate(trace.variables)}
    stated = {names[name][0]: reason for name, reason in trace.always_live}
    hidden = _hidden_variables(frame, trace)
    hidden.update((variable, reason) for variable, reason in stated.items() if reason.kind == "too deep")
    for variable in static:
        if reason := _obstacle(frame, variable, hidden, addressing) or stated.get(variable):
            always_live[variable.name] = reason
            traced.pop(variable, None)
        elif variable not in traced:
            always_live[variable.name] = _NOT_TRACED
    return always_live, {index: variable for variable, index in traced.items() if variable in frame.space.free}


def _pair_up(frame: Frame, trace: Trace, eligible: dict[int, Variable]) -> Sharing:
    def allow(compatible: Compatible) -> None:
        frame.space.partners = {eligible[at]: Partners(1 << at, bits) for at, bits in enumerate(compatible) if bits}

    def merit(compatible: Compatible) -> int:
        allow(compatible)
        return _merit(frame, frame.space.packed_size(search=True))

    sharing = choose_sharing(trace, list(eligible), merit, _merit(frame, 0))
    allow(sharing.compatible)
    return sharing


def _why_placed(variable: Variable) -> Reason:
    return because("it has the same address in all kernels" if variable.address is None else "its address is pinned")


def _obstacle(
    frame: Frame, variable: Variable, hidden: dict[Variable, Reason], addressing: Addressing
) -> Reason | None:
    if variable not in frame.space.free:
        return _why_placed(variable)
    if variable.zero_tags:
        return because("it is cleared when the kernel starts")
    if variable in addressing.in_kernel and not frame.program.calls.open.isdisjoint(frame.program.users[variable]):
        return because("other kernels may come to call a function that addresses it directly")
    if variable.has_table:
        return because("functions look it up in the table of an earlier lowering")
    if variable.has_foreign_alias or variable.has_untraced_name:
        return because("a module names it by an alias that only the link resolves")
    return hidden.get(variable)


def _hidden_variables(frame: Frame, trace: Trace) -> dict[Variable, Reason]:
    """The variables that the kernel can reach in a way that its trace does not show, each with one such way."""
    program, kernel = frame.program, frame.kernel
    hidden: dict[Variable, Reason] = {}
    unseen = _unseen_code(frame, trace)
    for reason in (_BY_OTHER_MODULE, _BY_POINTER, _BY_COPIES, _BY_RECURSION, _NOT_TRACED) if unseen else ():
        for symbol in program.calls.reach.of(unseen[reason]):
            if symbol in program.variables:
                hidden.setdefault(program.variables[symbol], reason)
    if kernel.may_call_outside:
        for variable in frame.space.free:
            if not variable.symbol.scope or not program.calls.open.isdisjoint(program.users.get(variable, ())):
                hidden.setdefault(variable, _BY_LATER_LINK)
    return hidden


def _unseen_code(frame: Frame, trace: Trace) -> dict[Reason, set[Symbol]]:
    """The functions and globals that the traced code uses but the trace does not enter, grouped by the reason."""
    program, kernel = frame.program, frame.kernel
    followed = {kernel.unit.symbols[name] for name in trace.followed}
    unseen: dict[Reason, set[Symbol]] = defaultdict(set)
    for symbol in (kernel.unit.symbols[name] for name in trace.unfollowed if name in kernel.unit.symbols):
        unseen[_why_unfollowed(frame, symbol)].add(symbol)
    for symbol in (kernel.symbol, *followed):
        copies = [(kernel.unit, kernel.function)] if symbol == kernel.symbol else program.copies.get(symbol, [])
        if len(copies) != 1:
            unseen[_why_unfollowed(frame, symbol)].add(symbol)
            continue
        computes = copies[0][1].has_computed_call
        for edge in program.calls.targets_of(symbol):
            if edge not in program.variables and (computes or edge not in followed):
                is_by_pointer = computes and edge.name not in trace.unfollowed
                unseen[_BY_POINTER if is_by_pointer else _why_unfollowed(frame, edge)].add(edge)
    return unseen


def _why_unfollowed(frame: Frame, function: Symbol) -> Reason:
    copies = frame.program.copies.get(function, [])
    if len(copies) > 1:
        return _BY_COPIES
    if copies and copies[0][0] is not frame.kernel.unit:
        return _BY_OTHER_MODULE
    return _BY_RECURSION if function in frame.program.calls.reach.recursive else _NOT_TRACED


def _merit(frame: Frame, size: int) -> int:
    """Rates a frame of this size: 0 if it does not fit, and otherwise its occupancy, or 1 if that is unknown."""
    total = size + (frame.dynamic_size or 0)
    if total > frame.limit:
        return 0
    return 1 if frame.dynamic_size is None else frame.shape.occupancy(total)
