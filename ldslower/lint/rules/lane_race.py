"""Finds lanes of one wave that exchange values in an order which the compiler need not keep."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ldslower.analysis.instructions import is_volatile
from ldslower.lint.rules import Rule
from ldslower.lint.rules._races import Race, is_trusted, races_of, rereads_its_own_write, where_used
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access, Region
from ldslower.simulate.lanes import DATA, REREAD, UNKNOWN
from ldslower.simulate.overlaps import Overlap, overlaps
from ldslower.simulate.trace import Trace

_EXPLANATION = """
One lane reads bytes that another lane of its wave writes, with no `volatile`, fence or barrier between. The hardware
runs a wave in lockstep, but to the compiler each lane is a thread of its own. It may swap the two accesses, keep a
value in a register or drop a store, and then the result is wrong in every run. Any fence or barrier prevents that, and
`__builtin_amdgcn_wave_barrier()` between fences of the scope `wavefront` costs no instruction. A variable gets one
finding in a kernel, and none if it has a `race`. These are not reported:

- an address that depends on an argument or on data, or two accesses that both lie under branches on data;
- a single read and a later write that may need its value, as in `sums[i] += sums[i + 1]`.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void swap(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  tile[item] = values[item];
  values[item] = tile[item ^ 1];  // Needs a wave barrier before it.
}
"""

_MOST_LOOKS = 8
"""How many pairs of one region are searched for a lane that uses what it reads."""


def _check(subject: Subject) -> Iterator[Violation]:
    simulation, looks = subject.simulation, Counter[Region]()
    done: set[object] | None = None
    for race in _exchanges(simulation.traces[0]):
        if done is None:
            done = {simulation.holder_at(one.later.region, one.offset) for one in races_of(subject)}
        holder = simulation.holder_at(race.later.region, race.offset)
        key = holder, subject.quota(RULE.name, race.earlier.site, race.later.site)
        if done.isdisjoint([holder, key]) and looks[holder.region] < _MOST_LOOKS:
            if used := where_used(simulation, race):
                done.add(key)
                yield _violation(subject, used)
            else:
                looks[holder.region] += 1


def _is_movable(trace: Trace, access: Access) -> bool:
    is_plain = not (access.is_copied or access.is_assembly or access.is_atomic or is_volatile(access.site[0]))
    return is_plain and is_trusted(access) and not trace.rests_on_samples(access.depends)


def _exchanges(trace: Trace) -> Iterator[Race]:
    seen, wave = set[object](), trace.group.wave
    for accesses in trace.ordering.unordered_in_a_wave():
        by_region = defaultdict[Region, dict[object, Access]](dict)
        for one in accesses:
            by_region[one.region][one.site, one.pattern, one.start] = one
        for region in dict.fromkeys(access.region for access in accesses if access.kind == "write"):
            distinct = by_region[region]
            if all(one.kind != "read" for one in distinct.values()) or (signature := tuple(distinct)) in seen:
                continue
            seen.add(signature)
            order = {access: index for index, access in enumerate(distinct.values())}
            writes, reads = (
                [one for one in order if one.kind == kind and _is_movable(trace, one)] for kind in ("write", "read")
            )
            found = [near for overlap in overlaps(writes, reads, 1) if (near := _within_waves(overlap, wave))]
            readers = Counter(overlap.write for overlap in found)
            for overlap in found:
                if _may_be_reordered(overlap, order, readers[overlap.write]):
                    earlier, later = sorted((overlap.write, overlap.other), key=order.__getitem__)
                    yield Race(trace, earlier, later, overlap, 0)


def _within_waves(overlap: Overlap, wave: int) -> Overlap | None:
    chosen = overlap.writers // wave == overlap.others // wave
    parts = overlap.offsets[chosen], overlap.writers[chosen], overlap.others[chosen]
    return Overlap(overlap.write, overlap.other, *parts) if chosen.any() else None


def _may_be_reordered(overlap: Overlap, order: dict[Access, int], reads: int) -> bool:
    """`reads` is how many reads of other lanes meet the write. Several are what is left where stores were dropped."""
    write, read = overlap.write, overlap.other
    if write.control & read.control & DATA or rereads_its_own_write(overlap, order, 1):
        return False
    needs_the_read = write.control & REREAD or any(value.depends & (REREAD | UNKNOWN) for _, _, value in write.stored)
    return order[write] < order[read] or reads > 1 or not needs_the_read


def _violation(subject: Subject, race: Race) -> Violation:
    earlier, later = race.earlier, race.later
    holder = subject.simulation.holder_at(later.region, race.offset)
    first, second = map(subject.work_item, race.items)
    message = (
        f"nothing keeps this {later.kind} of {subject.quoted(holder)} after the {earlier.kind} at "
        f"{subject.position(earlier.site)}: {second} {later.kind}s byte {race.offset - holder.start}, which "
        f"{first} of the same wave {earlier.kind}s, and the compiler may reorder or drop such accesses; put a wave "
        "barrier with fences between them, or make them volatile"
    )
    others = ((earlier.site, f"the {earlier.kind} that it relies on"),)
    return Violation(later.site, holder, message, race.trace.group.is_guess, others)


RULE = Rule("lane-race", "warning", _EXPLANATION, _EXAMPLE, _check)
