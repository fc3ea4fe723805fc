"""Finds which of a frame's variables may share bytes, and whether a new barrier is worth it."""

from collections.abc import Callable, Collection
from itertools import combinations

from ldslower.flow.steps import Trace
from ldslower.link.variables import Variable
from ldslower.overlay.conflicts import Conflicts
from ldslower.plan.frame import Frame

_IS_PLACED = "its address is pinned, or the same in all kernels"
_IS_HIDDEN = "code that was not followed can reach it: in another module, through a pointer, or by recursion"
_MOST_VARIABLES_FOR_BARRIERS = 32
"""Each trial of a barrier packs the frame again. A kernel that would not fit otherwise gets twice as many."""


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
    eligible = [variable for variable in traced if variable in frame.free]
    if len(eligible) < 2:
        return
    conflicts = Conflicts(trace)

    def share_with(barriers: Collection[int]) -> None:
        reasons = conflicts.reasons(barriers)
        pairs = {(a, b): reasons.get((traced[a], traced[b])) for a, b in combinations(eligible, 2)}
        frame.compatible = {pair for pair, reason in pairs.items() if reason is None}
        frame.kept_apart = [(a.name, b.name, reason) for (a, b), reason in pairs.items() if reason]

    merits: dict[frozenset[tuple[Variable, Variable]], int] = {}

    def merit(barriers: Collection[int]) -> int:
        share_with(barriers)
        pairs = frozenset(frame.compatible)
        if pairs not in merits:
            merits[pairs] = _merit(frame, frame.size_at(frame.pack(search=True).end))
        return merits[pairs]

    without = merit(())
    is_affordable = len(eligible) <= _MOST_VARIABLES_FOR_BARRIERS * (1 if without else 2)
    if without < _merit(frame, 0) and is_affordable and (positions := conflicts.barrier_positions()):
        best = merit(positions)
        if best > without:
            frame.barriers = tuple(_fewest(positions, lambda barriers: merit(barriers) >= best))
        share_with(frame.barriers)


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


def _fewest(positions: list[int], is_enough: Callable[[list[int]], bool]) -> list[int]:
    """Drops ever smaller runs of positions, until no single one can go."""
    kept, runs = positions, [positions]
    while runs:
        run = runs.pop()
        trial = sorted(set(kept) - set(run))
        if is_enough(trial):
            kept = trial
        elif len(run) > 1:
            runs += [run[: len(run) // 2], run[len(run) // 2 :]]
    return kept
