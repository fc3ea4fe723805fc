"""The shape of the work-group: the user's, the kernel's own, or a guess."""

import math
from collections.abc import Collection
from itertools import pairwise

from ldslower.amdgpu.target import MOST_WORK_ITEMS, Shape
from ldslower.simulate.lanes import UNRELIABLE
from ldslower.simulate.trace import Access, AccessTrace, Group, Site

_USUAL_ITEMS = 256
_MOST_GUESSES = 8
_FEW_OF_A_GROUP = 32
"""One work-item in so many."""
JUDGED_ACCESSES = 300
"""A guess is judged by so many, so that a run which only tests one may stop there."""


def candidates(shape: Shape, launch: tuple[int, int, int] | None, axes: Collection[int]) -> list[Group]:
    """One group if it is known, or else guesses, the likeliest first. `axes` are those whose ids the kernel reads."""
    is_fixed = shape.fewest_items == shape.most_items
    sizes = launch or shape.sizes
    if sizes is None and is_fixed and set(axes) <= {0}:
        sizes = shape.most_items, 1, 1
    if sizes is not None and math.prod(sizes) <= MOST_WORK_ITEMS:
        return [Group(sizes, shape.wave, shape.processor_name, is_guess=False)]
    first = shape.most_items if is_fixed or shape.most_items < MOST_WORK_ITEMS else _USUAL_ITEMS
    counts = dict.fromkeys(max(count, shape.fewest_items) for count in (first, min(first, 64), min(first, 32)))
    guesses = dict.fromkeys(sizes for count in counts for sizes in _arrangements(count, shape.wave, axes))
    return [Group(sizes, shape.wave, shape.processor_name, is_guess=True) for sizes in guesses][:_MOST_GUESSES]


def _arrangements(count: int, wave: int, axes: Collection[int]) -> list[tuple[int, int, int]]:
    if set(axes) <= {0}:
        return [(count, 1, 1)]
    square = 1 << count.bit_length() // 2
    flat = [(width, count // width, 1) for width in (square, wave, 32) if count % width == 0]
    # Code that reads all three ids mostly computes a flat id from them, and is launched in one dimension.
    return [(count, 1, 1), *flat] if 2 in axes else [*flat, (count, 1, 1)]


def misfits(trace: AccessTrace) -> int:
    """How many instructions suggest that the group is not the one that the kernel was written for.

    In too large a group, accesses leave their variables, or a loop that strides by the real size covers bytes twice.
    In one of the wrong shape, work-items write over each other, or several update one element.
    """
    sites: set[Site] = set()
    previous: dict[Site, Access] = {}
    judged = trace.accesses[:JUDGED_ACCESSES]
    for before, access in pairwise([*judged[:1], *judged]):
        is_made_up = (access.depends | access.control) & UNRELIABLE or trace.rests_on_samples(access.depends)
        if is_made_up or access.site in sites or access.pattern.highest == access.pattern.lowest:
            continue
        is_repeated_update = access.updates(before) and access.pattern.has_repeats
        if is_repeated_update or _overshoots(access, trace.group) or _overwrites(access, previous.get(access.site)):
            sites.add(access.site)
        previous[access.site] = access
    return len(sites)


def _overshoots(access: Access, group: Group) -> bool:
    """A few work-items that leave a variable are more likely a slip in an index than a sign of a smaller group."""
    if not access.is_outside:
        return False
    offsets, size = access.offsets, access.region.size
    outside = offsets < 0 if size is None else (offsets < 0) | (offsets + access.size > size)
    return int(outside.sum()) * _FEW_OF_A_GROUP > group.count


def _overwrites(write: Access, earlier: Access | None) -> bool:
    if write.kind != "write":
        return False
    if write.pattern.has_repeats:
        return write.differs_at_one_address()
    if earlier is None or earlier.barriers is not write.barriers or earlier.region is not write.region:
        return False
    if write.start == earlier.start or write.first > earlier.last or write.last < earlier.first:
        return False
    writers = dict(zip(earlier.offsets.tolist(), earlier.items.tolist(), strict=True))
    pairs = zip(write.offsets.tolist(), write.items.tolist(), strict=True)
    return any(writers.get(offset, item) != item for offset, item in pairs)
