"""Finds where an access at an address from data meets one at an address from ids, among accesses that nothing orders.

The data is made up, so a meeting in one run means little by itself. It counts only if real data has no other way to go:

- The address comes from data alone. One with the work-item's id in it may stay in a part that is its wave's own.
- The accesses by id cover all the bytes that ids ever reach, and most of the variable, so the data cannot mean another
  part of it. Or else the access is a plain increment, which is pointless unless elements are hit more than once.

What is left is data that happens to keep each wave to its own elements, so such a race is only a warning.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise

import numpy as np

from ldslower.analysis.instructions import is_pure
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.instructions import Instruction
from ldslower.ir.operations import operation_of
from ldslower.simulate.events import Access, Poll, Region
from ldslower.simulate.lanes import DATA, FOREIGN, LATE, SAMPLED, UNKNOWN, UNRELIABLE
from ldslower.simulate.overlaps import Overlap, overlaps
from ldslower.simulate.trace import Trace

_MOST_LOOKUPS = 8
"""How many of those between two barriers are compared with the accesses by id."""
_LEAST_SHARE_COVERED = 0.75
"""The rest of a variable may be padding."""


def meetings(trace: Trace) -> Iterator[tuple[Overlap, dict[Access, int]]]:
    """Each with the numbers of the accesses around it, in the order of the run."""
    regions = {access.region for access in trace.accesses if _may_be_a_lookup(access, trace)}
    if not regions or trace.is_steered or any(isinstance(event, Poll) for event in trace.events):
        return
    accesses = [access for access in trace.accesses if access.region in regions]
    placed = defaultdict[Region, list[Access]](list)
    for access in accesses:
        if not access.depends & DATA:
            placed[access.region].append(access)
    reached = {region: _bytes_of(found) for region, found in placed.items()}
    is_from_data = cache(_is_from_data_alone)
    for group in trace.ordering.unordered(accesses):
        by_id = [access for access in group if _is_by_id(access)]
        order = {access: index for index, access in enumerate(group)}
        for read, write in islice(pairwise(group), _MOST_LOOKUPS):
            is_count = _may_be_a_lookup(write, trace) and _increments(write, read)
            if is_count and is_from_data(write.visit.body, write.site[0]):
                yield from ((overlap, order) for overlap in overlaps([write], [read], trace.group.wave))
        for is_read in (True, False):
            rivals = [one for one in by_id if one.kind == "write" or (one.kind == "read" and not is_read)]
            if not rivals or not _covers(rivals, reached[group[0].region]):
                continue
            lookups = [one for one in group if (one.kind == "read") == is_read and _may_be_a_lookup(one, trace)]
            lookups = [one for one in lookups[:_MOST_LOOKUPS] if is_from_data(one.visit.body, one.site[0])]
            for overlap in overlaps(*((rivals, lookups) if is_read else (lookups, rivals)), trace.group.wave):
                yield overlap, order


def _bytes_of(accesses: list[Access]) -> int:
    """How many they touch together."""
    distinct = {(one.pattern, one.start, one.size): one for one in accesses}.values()
    return len(np.unique(np.concatenate([(one.offsets[:, None] + np.arange(one.size)).ravel() for one in distinct])))


def _covers(accesses: list[Access], reached: int) -> bool:
    return _bytes_of(accesses) == reached >= _LEAST_SHARE_COVERED * (accesses[0].region.size or 0)


def _increments(write: Access, read: Access) -> bool:
    """Are the two a plain `bins[at] += 1`, or the same with another constant?"""
    store, load = write.site[0], read.site[0]
    if (store.opcode, load.opcode) != ("store", "load") or write.is_atomic or not write.updates(read):
        return False
    stored = operation_of(write.visit.body, store.operands[0])
    return stored.opcode == "add" and stored.operands[0].name == load.name and stored.operands[1].integer is not None


def _is_by_id(access: Access) -> bool:
    return not (access.depends & (SAMPLED | UNRELIABLE | LATE) or access.control & UNRELIABLE)


def _may_be_a_lookup(access: Access, trace: Trace) -> bool:
    """Do several waves make it, in step, at addresses from data that comes from outside the group?"""
    if access.depends & (DATA | FOREIGN | UNKNOWN) != DATA | FOREIGN:
        return False
    barriers, wave = trace.ordering.epochs[access].barriers, trace.group.wave
    return bool(access.items[0] // wave != access.items[-1] // wave and barriers.min() == barriers.max())


def _is_from_data_alone(body: Body, access: Instruction) -> bool:
    """Is its address computed from loaded values and from values that the whole group shares?"""
    pending, seen = [access.pointer], set[Instruction]()
    while pending:
        if (value := pending.pop()) is None:
            return False
        source = body.definitions.get(value.name) if value.kind == "local" else None
        if value.kind == "local" and source is None and not body.function.is_kernel:
            return False
        if source is None or source in seen:
            continue
        seen.add(source)
        if source.pointer is not None and source.pointer.type.space not in (types.PRIVATE, types.FLAT):
            continue
        is_id = any(word in (source.callee or "") for word in (".workitem.", ".mbcnt."))
        if is_id or not (source.opcode == "phi" or is_pure(source)):
            return False
        pending += source.operands
    return True
