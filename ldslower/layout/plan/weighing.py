"""Finds each frame's sharing and first size. Frames do not affect each other here, so other processes may do it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ldslower.formats.traces import Trace, TraceOf
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Reuse
from ldslower.layout.plan.reuse import find_sharing, settled_without_trace
from ldslower.pack.packer import Partners
from ldslower.settings import Planning


class Weighed(NamedTuple):
    """What was found for one frame. It names no variable of the program, so it can pass between processes."""

    reuse: Reuse
    size: int
    lower_bound: int
    trace: Trace | None
    partners: dict[int, Partners]
    """Those of the frame's space, by the positions of its free variables."""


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
    """Also gives each frame's space its partners, and each kernel its trace."""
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
        frame.space.partners = {free[position]: one for position, one in found.partners.items()}
        frame.kernel.trace, weighed[frame] = found.trace, found
    return weighed


def _packed(frame: Frame, reuse: Reuse, search: bool) -> Weighed:
    space = frame.space
    packing = space.pack(search=search or bool(space.partners))
    if space.size_at(packing.end) > frame.room:
        packing = space.pack(search=True)
    partners = {position: space.partners[one] for position, one in enumerate(space.free) if one in space.partners}
    return Weighed(reuse, space.size_at(packing.end), packing.lower_bound, frame.kernel.trace, partners)
