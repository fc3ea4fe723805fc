"""How the unknown parts of a launch are guessed: the shape of the work-group, and the samples for the rest."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from itertools import pairwise

from ldslower.amdgpu.target import MOST_WORK_ITEMS, Shape
from ldslower.simulate.events import Access, Site
from ldslower.simulate.lanes import UNRELIABLE
from ldslower.simulate.launch import Group, Sizes
from ldslower.simulate.trace import Trace
from ldslower.simulate.world import Sample

SAMPLES = (
    Sample(4096, 0, 0, 32, patience=15_000),
    Sample(3, 2, 1, 4),
    Sample(4096, 0, 1, 4, explores=True),
    Sample(1 << 16, 0, 0, 4),
    Sample(300, 0, 0, 4),
    Sample(1, 0, 0, 1),
    Sample(4096, 0, -1, 4),
)
"""Large sizes let a group pass its bounds checks, and small numbers serve as strides and counts. The others are for
code that those two do not reach, such as that for whole tiles, for part of a tile, for one value of a flag, or for the
last group."""

_USUAL_ITEMS = 256
_MOST_GUESSES = 8
_FEW_OF_A_GROUP = 32
"""Up to one work-item in so many counts as a few."""
_JUDGED_ACCESSES = 300
"""A guess is judged by its first accesses only, so a run that only tests one stops there."""


def guess_group(shape: Shape, axes: Collection[int], run: Callable[[Group, int | None], Trace]) -> tuple[Group, Trace]:
    """The first guess that the kernel's accesses fit, or else the one that they fit best.

    An access out of bounds is taken for a sign of a wrong guess, so the group with the fewest of those always wins.
    `axes` are those whose ids the kernel reads. `run` runs a group under the first sample, up to a number of accesses.
    The chosen group's whole trace is returned too.
    """
    run = cache(run)
    first, *others = usual = _groups(shape, _usual_sizes(shape, axes))
    best = likeliest = run(first, None)
    fewest = _misfits(best) if others else 0
    for group in others:
        if not fewest:
            break
        trace = run(group, _JUDGED_ACCESSES)
        if (misfits := _misfits(trace)) < fewest:
            best, fewest = trace, misfits
    if best is not likeliest and not best.is_complete:
        best = run(best.group, None)
    if 1 in axes and _rows_collide(best):
        column = replace(best.group, sizes=(1, best.group.count, 1))
        if not _misfits(trace := run(column, None)) and not _rows_collide(trace):
            best = trace
    rest = [group for group in dict.fromkeys([*usual, *_groups(shape, _rarer_sizes(axes))]) if group != best.group]
    best = _within_bounds(best, rest, run)
    return best.group, best


def _rows_collide(trace: Trace) -> bool:
    """Do several waves write different values to one address? They do if a kernel for one column is run as a row."""
    return any(
        access.kind == "write"
        and access.pattern.is_one_address
        and len(access.items) > trace.group.wave
        and access.differs_at_one_address()
        for access in trace.accesses[:_JUDGED_ACCESSES]
    )


def _within_bounds(best: Trace, others: list[Group], run: Callable[[Group, int | None], Trace]) -> Trace:
    """The run with the fewest instructions out of bounds. Most groups fail early, and are spared a whole run."""
    fewest = _out_of_bounds(best)
    for start in sorted((run(group, _JUDGED_ACCESSES) for group in others), key=_misfits) if fewest else ():
        if _out_of_bounds(start) < fewest:
            whole = start if start.is_complete else run(start.group, None)
            if (count := _out_of_bounds(whole)) < fewest:
                best, fewest = whole, count
    return best


def _groups(shape: Shape, listed: list[Sizes]) -> list[Group]:
    allowed = (sizes for sizes in listed if shape.fewest_items <= math.prod(sizes) <= shape.most_items)
    return [Group(sizes, shape.wave, shape.processor_name, is_guess=True) for sizes in allowed]


def _usual_sizes(shape: Shape, axes: Collection[int]) -> list[Sizes]:
    """The likeliest comes first."""
    is_fixed = shape.fewest_items == shape.most_items
    first = shape.most_items if is_fixed or shape.most_items < MOST_WORK_ITEMS else _USUAL_ITEMS
    counts = dict.fromkeys(max(count, shape.fewest_items) for count in (first, min(first, 64), min(first, 32)))
    guesses = dict.fromkeys(sizes for count in counts for sizes in _arrangements(count, shape.wave, axes))
    return list(guesses)[:_MOST_GUESSES]


def _rarer_sizes(axes: Collection[int]) -> list[Sizes]:
    """The other plausible shapes. Larger ones come first, since a single wave hides every race."""
    if set(axes) <= {0}:
        return [(count, 1, 1) for count in (128, 16, 8, 4, 512, 1024)]
    flat = [
        (x, y, 1) for x, y in ((32, 32), (32, 8), (16, 8), (8, 16), (16, 4), (4, 16), (8, 4), (4, 4), (16, 1), (2, 2))
    ]
    return [(8, 8, 8), (8, 8, 4), (4, 4, 4), *flat] if 2 in axes else flat


def _out_of_bounds(trace: Trace) -> int:
    """How many instructions leave their variable, other than by a made-up address."""
    return len({access.site for access in trace.accesses if access.is_outside and not _is_made_up(access, trace)})


def _is_made_up(access: Access, trace: Trace) -> bool:
    return bool((access.depends | access.control) & UNRELIABLE) or trace.rests_on_samples(access.depends)


def _arrangements(count: int, wave: int, axes: Collection[int]) -> list[Sizes]:
    if set(axes) <= {0}:
        return [(count, 1, 1)]
    square = 1 << count.bit_length() // 2
    flat = [(width, count // width, 1) for width in (square, wave, 32) if count % width == 0]
    # Code that reads all three ids mostly computes a flat id from them, and is launched in one dimension.
    return [(count, 1, 1), *flat] if 2 in axes else [*flat, (count, 1, 1)]


def _misfits(trace: Trace) -> int:
    """How many instructions suggest that the group is not the one that the kernel was written for.

    In too large a group, accesses leave their variables, or a loop that strides by the real size covers bytes twice.
    In one of the wrong shape, work-items write over each other, or several update one element.
    """
    sites: set[Site] = set()
    previous: dict[Site, Access] = {}
    judged = trace.accesses[:_JUDGED_ACCESSES]
    for before, access in pairwise([*judged[:1], *judged]):
        if _is_made_up(access, trace) or access.site in sites or access.pattern.is_one_address:
            continue
        is_repeated_update = access.updates(before) and access.pattern.has_repeats
        if (
            is_repeated_update
            or _overshoots(access, trace.group)
            or _overwrites(access, previous.get(access.site), trace)
        ):
            sites.add(access.site)
        previous[access.site] = access
    return len(sites)


def _overshoots(access: Access, group: Group) -> bool:
    """A few work-items that leave a variable are more likely a slip in an index than a sign of a smaller group."""
    return access.is_outside and int(access.leaving(0, access.region.size).sum()) * _FEW_OF_A_GROUP > group.count


def _overwrites(write: Access, earlier: Access | None, trace: Trace) -> bool:
    """Do work-items write over each other, within this write or since the same instruction's last one?"""
    epochs = trace.ordering.epochs
    if write.kind != "write":
        return False
    if write.pattern.has_repeats:
        return write.differs_at_one_address()
    if earlier is None or epochs[earlier].barriers is not epochs[write].barriers or earlier.region is not write.region:
        return False
    if write.start == earlier.start or write.first > earlier.last or write.last < earlier.first:
        return False
    writers = dict(zip(earlier.offsets.tolist(), earlier.items.tolist(), strict=True))
    pairs = zip(write.offsets.tolist(), write.items.tolist(), strict=True)
    return any(writers.get(offset, item) != item for offset, item in pairs)
