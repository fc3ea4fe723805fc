"""Finds each frame's sharing and first size. Frames do not affect each other here, so other processes may do it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ldslower.formats.traces import Trace, TraceOf
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Reuse
from ldslower.layout.plan.reuse import find_sharing, settled_without_trace
from ldslower.settings import Planning


class Weighed(NamedTuple):
    """What was found for one frame. It names no variable of the program, so it can pass between processes."""

    reuse: Reuse
    size: int
    lower_bound: int
    trace: Trace | None
    compatible: list[tuple[int, int]]
    """The pairs that may share bytes, by their positions among the frame's free variables."""


Spread: TypeAlias = Callable[[Callable[[Frame], Weighed], Sequence[Frame]], list[Weighed]]
"""Like `map`, but the function's side effects may be lost."""


def in_turn(work: Callable[[Frame], Weighed], frames: Sequence[Frame]) -> list[Weighed]:
    return list(map(work, frames))


def weigh(
    frames: Sequence[Frame],
    planning: Planning,
    addressing: Addressing,
    tracers: Mapping[str, TraceOf],
    spread: Spread,
) -> dict[Frame, Weighed]:
    """Also gives each frame's space its pairs, and each kernel its trace."""
    is_tightest = planning.strategy == "table"

    def traced(frame: Frame) -> Weighed:
        return _packed(frame, find_sharing(frame, addressing, tracers.get(frame.kernel.unit.name)), is_tightest)

    weighed = {
        frame: _packed(frame, reuse, is_tightest)
        for frame in frames
        if (reuse := settled_without_trace(frame, planning, addressing))
    }
    others = [frame for frame in frames if frame not in weighed]
    for frame, found in zip(others, spread(traced, others), strict=True):
        free = list(frame.space.free)
        frame.space.compatible = {(free[first], free[second]) for first, second in found.compatible}
        frame.kernel.trace, weighed[frame] = found.trace, found
    return weighed


def _packed(frame: Frame, reuse: Reuse, search: bool) -> Weighed:
    space = frame.space
    packing = space.pack(search=search or bool(space.compatible))
    if space.size_at(packing.end) > frame.room:
        packing = space.pack(search=True)
    pairs = space.pairs_by_position(space.free)
    return Weighed(reuse, space.size_at(packing.end), packing.lower_bound, frame.kernel.trace, pairs)
