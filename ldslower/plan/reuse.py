"""Says which of a frame's variables its kernel's trace shows in full, and lets `overlay` pair those up."""

from collections.abc import Collection

from ldslower.link.variables import Variable
from ldslower.overlay.conflicts import Pair
from ldslower.overlay.sharing import choose_sharing
from ldslower.overlay.trace import Trace
from ldslower.plan.frame import Frame

_IS_PLACED = "its address is pinned, or the same in all kernels"
_IS_HIDDEN = "code that was not followed can reach it: in another module, through a pointer, or by recursion"


def find_sharing(frame: Frame, enabled: bool, unshareable: Collection[Variable]) -> None:
    kernel = frame.kernel
    static = [variable for variable in kernel.variables if variable.kind == "static"]
    trace = kernel.summary.trace
    if len(static) < 2:
        return
    if trace is None or not enabled:
        reason = kernel.summary.untraced_because if enabled else "reuse is turned off"
        frame.always_live = {one.name: reason if one in frame.free else _IS_PLACED for one in static}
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
            frame.always_live[variable.name] = _IS_HIDDEN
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


def _obstacle(frame: Frame, variable: Variable, hidden: set[Variable], unshareable: Collection[Variable]) -> str:
    if variable not in frame.free:
        return _IS_PLACED
    if variable.zero_tags:
        return "it is cleared when the kernel starts"
    if variable in unshareable:
        return "other kernels may come to call a function that addresses it directly"
    is_hidden = variable in hidden or variable.has_table or variable.has_foreign_alias or variable.has_untraced_name
    return _IS_HIDDEN if is_hidden else ""


def _hidden_variables(frame: Frame, trace: Trace) -> set[Variable]:
    """Those that the kernel can reach by a route that its trace does not show."""
    program, kernel = frame.program, frame.kernel
    followed = {kernel.unit.symbols[name] for name in trace.followed}
    unseen = {kernel.unit.symbols[name] for name in trace.unfollowed if name in kernel.unit.symbols}
    for symbol in (kernel.symbol, *followed):
        copies = [(kernel.unit, kernel.function)] if symbol == kernel.symbol else program.copies.get(symbol, [])
        if len(copies) != 1:
            unseen.add(symbol)
            continue
        computes = copies[0][1].has_computed_call
        edges = program.calls.edges.get(symbol, ())
        unseen.update(edge for edge in edges if edge not in program.variables and (computes or edge not in followed))
    hidden = {program.variables[symbol] for symbol in program.calls.reach.of(unseen) if symbol in program.variables}
    if kernel.may_call_outside:
        for variable in frame.free:
            if not variable.symbol.scope or not program.calls.open.isdisjoint(program.users.get(variable, ())):
                hidden.add(variable)
    return hidden


def _merit(frame: Frame, size: int) -> int:
    """0 for a frame that does not fit; otherwise more with more occupancy, as far as that is known."""
    total = size + (frame.dynamic_size or 0)
    if total > frame.limit:
        return 0
    return 1 if frame.dynamic_size is None else frame.shape.occupancy(total)
