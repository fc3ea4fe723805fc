"""Says which of a frame's variables its kernel's trace shows in full, and lets `overlay` pair those up."""

from collections import defaultdict

from ldslower.decisions import Reason, because
from ldslower.formats.traces import Trace, TraceOf
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Restraint
from ldslower.layout.plan.llvm_layout import llvm_layout
from ldslower.options import Options
from ldslower.overlay.conflicts import Pair
from ldslower.overlay.selection import TURNED_OFF
from ldslower.overlay.sharing import choose_sharing

_NOT_TRACED = because("code that was not followed can reach it")
_BY_POINTER = because("a function that is called through a pointer can reach it")
_BY_RECURSION = because("a recursive function can reach it")
_BY_COPIES = because("a function that several modules define can reach it")
_BY_OTHER_MODULE = because("a function in another module can reach it")
_BY_LATER_LINK = because("code that a later link adds could reach it (see --whole-program)")


def find_sharing(frame: Frame, options: Options, addressing: Addressing, trace_of: TraceOf | None) -> None:
    """Without `trace_of`, the trace is the one in the kernel's summary."""
    kernel = frame.kernel
    static = [variable for variable in kernel.variables if variable.kind == "static"]
    if len(static) < 2:
        return
    trace = _why_not_weighed(frame, options, addressing) or (
        trace_of(kernel.name) if trace_of else kernel.summary.trace or kernel.summary.untraced_because or _NOT_TRACED
    )
    if isinstance(trace, Reason):
        if trace.kind == "alone" and sum(one in frame.free for one in static) < 2:
            trace = because("the kernel's other variables have addresses already")
        frame.always_live = {one.name: trace if one in frame.free else _why_placed(one) for one in static}
        return
    kernel.trace = trace
    _pair_up(frame, trace, _eligible(frame, trace, static, addressing))


def _why_not_weighed(frame: Frame, options: Options, addressing: Addressing) -> Reason | None:
    if frame.restraint >= Restraint.LAYOUT:
        return because("with shared bytes, llc made worse code of the kernel, or none better")
    if not options.overlay:
        return TURNED_OFF
    wants_every_byte = options.strategy != "auto" or not options.super_align
    return (
        None
        if wants_every_byte or _might_gain(frame, addressing)
        else because("sharing could not save the kernel a granule")
    )


def _might_gain(frame: Frame, addressing: Addressing) -> bool:
    """False only if the frame costs the same whether nothing shares bytes or everything does."""
    kernel, added = frame.kernel, frame.dynamic_size
    if added is None or frame.taken or len(frame.free) < 2 or kernel.summary.declared_frame:
        return True
    callees = frame.program.bodies_called_by(kernel)
    # An alloca could use even a few bytes.
    if any(not alloca.obstacle for function in (kernel.function, *callees) for alloca in function.allocas):
        return True
    least = max(item.size for item in frame.free.values())
    unshared = sum(item.padded for item in frame.free.values())
    if not any(map(addressing.is_in_table, frame.free)):
        unshared = max(unshared, llvm_layout(frame.free).size)
    most = frame.size_at(unshared) + added
    return most > frame.limit or not frame.shape.processor.is_known or not frame.shape.is_same_cost(least + added, most)


def _eligible(frame: Frame, trace: Trace, static: list[Variable], addressing: Addressing) -> dict[int, Variable]:
    """The variables that may share bytes with some other, by their indices in the trace. The rest get a reason."""
    names = frame.program.names[frame.kernel.unit]
    traced = {names[name][0]: index for index, name in enumerate(trace.variables)}
    stated = {names[name][0]: reason for name, reason in trace.always_live}
    hidden = _hidden_variables(frame, trace)
    hidden.update((variable, reason) for variable, reason in stated.items() if reason.kind == "too deep")
    for variable in static:
        if reason := _obstacle(frame, variable, hidden, addressing) or stated.get(variable):
            frame.always_live[variable.name] = reason
            traced.pop(variable, None)
        elif variable not in traced:
            frame.always_live[variable.name] = _NOT_TRACED
    return {index: variable for variable, index in traced.items() if variable in frame.free}


def _pair_up(frame: Frame, trace: Trace, eligible: dict[int, Variable]) -> None:
    if len(eligible) < 2:
        return

    def allow(pairs: frozenset[Pair]) -> None:
        frame.compatible = {(eligible[first], eligible[second]) for first, second in pairs}

    def merit(pairs: frozenset[Pair]) -> int:
        allow(pairs)
        return _merit(frame, frame.size_at(frame.pack(search=True).end))

    sharing = choose_sharing(trace, list(eligible), merit, _merit(frame, 0))
    allow(sharing.compatible)
    frame.barriers = sharing.barriers
    frame.kept_apart = [(eligible[a].name, eligible[b].name, why) for (a, b), why in sharing.reasons.items() if why]


def _why_placed(variable: Variable) -> Reason:
    return (
        because("it has the same address in all kernels")
        if variable.address is None
        else because("its address is pinned")
    )


def _obstacle(
    frame: Frame, variable: Variable, hidden: dict[Variable, Reason], addressing: Addressing
) -> Reason | None:
    if variable not in frame.free:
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
    """Those that the kernel can reach by a route that its trace does not show, each with one such route."""
    program, kernel = frame.program, frame.kernel
    hidden: dict[Variable, Reason] = {}
    unseen = _unseen_code(frame, trace)
    for reason in (_BY_OTHER_MODULE, _BY_POINTER, _BY_COPIES, _BY_RECURSION, _NOT_TRACED):
        for symbol in program.calls.reach.of(unseen[reason]):
            if symbol in program.variables:
                hidden.setdefault(program.variables[symbol], reason)
    if kernel.may_call_outside:
        for variable in frame.free:
            if not variable.symbol.scope or not program.calls.open.isdisjoint(program.users.get(variable, ())):
                hidden.setdefault(variable, _BY_LATER_LINK)
    return hidden


def _unseen_code(frame: Frame, trace: Trace) -> dict[Reason, set[Symbol]]:
    """The functions and globals at which the kernel leaves the code that its trace shows, by the reason."""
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
    """0 for a frame that does not fit; otherwise more with more occupancy, as far as that is known."""
    total = size + (frame.dynamic_size or 0)
    if total > frame.limit:
        return 0
    return 1 if frame.dynamic_size is None else frame.shape.occupancy(total)
