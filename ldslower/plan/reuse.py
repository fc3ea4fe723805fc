"""Says which of a frame's variables its kernel's trace shows in full, and lets `overlay` pair those up."""

from collections import defaultdict
from collections.abc import Collection

from ldslower.link.symbols import Symbol
from ldslower.link.variables import Variable
from ldslower.overlay.conflicts import Pair
from ldslower.overlay.selection import ALONE
from ldslower.overlay.sharing import choose_sharing
from ldslower.overlay.trace import Trace
from ldslower.plan.frame import Frame, Restraint

_NOT_TRACED = "code that was not followed can reach it"
_BY_POINTER = "a function that is called through a pointer can reach it"
_BY_RECURSION = "a recursive function can reach it"
_BY_COPIES = "a function that several modules define can reach it"
_BY_OTHER_MODULE = "a function in another module can reach it"
_BY_LATER_LINK = "code that a later link adds could reach it (see --whole-program)"


def find_sharing(frame: Frame, enabled: bool, unshareable: Collection[Variable]) -> None:
    kernel = frame.kernel
    static = [variable for variable in kernel.variables if variable.kind == "static"]
    trace = kernel.summary.trace
    if len(static) < 2:
        return
    if trace is None or not enabled:
        reason = kernel.summary.untraced_because if enabled else _why_turned_off(frame)
        if reason == ALONE and sum(one in frame.free for one in static) < 2:
            reason = "the kernel's other variables have addresses already"
        frame.always_live = {one.name: reason if one in frame.free else _why_placed(one) for one in static}
        return
    names = frame.program.names[kernel.unit]
    traced = {names[name][0]: index for index, name in enumerate(trace.variables)}
    stated = {names[name][0]: reason for name, reason in trace.always_live}
    hidden = _hidden_variables(frame, trace)
    for variable in static:
        if reason := _obstacle(frame, variable, hidden, unshareable) or stated.get(variable, ""):
            frame.always_live[variable.name] = reason
            traced.pop(variable, None)
        elif variable not in traced:
            frame.always_live[variable.name] = _NOT_TRACED
    eligible = {index: variable for variable, index in traced.items() if variable in frame.free}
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


def _why_placed(variable: Variable) -> str:
    return "it has the same address in all kernels" if variable.address is None else "its address is pinned"


def _obstacle(frame: Frame, variable: Variable, hidden: dict[Variable, str], unshareable: Collection[Variable]) -> str:
    if variable not in frame.free:
        return _why_placed(variable)
    if variable.zero_tags:
        return "it is cleared when the kernel starts"
    if variable in unshareable:
        return "other kernels may come to call a function that addresses it directly"
    if variable.has_table:
        return "functions look it up in the table of an earlier lowering"
    if variable.has_foreign_alias or variable.has_untraced_name:
        return "a module names it by an alias that only the link resolves"
    return hidden.get(variable, "")


def _hidden_variables(frame: Frame, trace: Trace) -> dict[Variable, str]:
    """Those that the kernel can reach by a route that its trace does not show, each with one such route."""
    program, kernel = frame.program, frame.kernel
    followed = {kernel.unit.symbols[name] for name in trace.followed}
    unseen: dict[str, set[Symbol]] = defaultdict(set)
    for symbol in (kernel.unit.symbols[name] for name in trace.unfollowed if name in kernel.unit.symbols):
        unseen[_why_unfollowed(frame, symbol)].add(symbol)
    for symbol in (kernel.symbol, *followed):
        copies = [(kernel.unit, kernel.function)] if symbol == kernel.symbol else program.copies.get(symbol, [])
        if len(copies) != 1:
            unseen[_why_unfollowed(frame, symbol)].add(symbol)
            continue
        computes = copies[0][1].has_computed_call
        for edge in program.calls.edges.get(symbol, ()):
            if edge not in program.variables and (computes or edge not in followed):
                is_by_pointer = computes and edge.name not in trace.unfollowed
                unseen[_BY_POINTER if is_by_pointer else _why_unfollowed(frame, edge)].add(edge)
    hidden: dict[Variable, str] = {}
    for reason, symbols in sorted(unseen.items()):
        for symbol in program.calls.reach.of(symbols):
            if symbol in program.variables:
                hidden.setdefault(program.variables[symbol], reason)
    if kernel.may_call_outside:
        for variable in frame.free:
            if not variable.symbol.scope or not program.calls.open.isdisjoint(program.users.get(variable, ())):
                hidden.setdefault(variable, _BY_LATER_LINK)
    return hidden


def _why_unfollowed(frame: Frame, function: Symbol) -> str:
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


def _why_turned_off(frame: Frame) -> str:
    return (
        "llc made worse code of the kernel with shared bytes"
        if frame.restraint > Restraint.PROMOTION
        else "reuse is turned off"
    )
