"""Finds races between waves.

Made-up values must not lead to a race that no real run has. So an address may not depend on data, and one that depends
on a sample must race for both a large and a small value.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ldslower.lint.rules import Rule
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access, Site
from ldslower.simulate.lanes import DATA, REREAD, STEERED, UNKNOWN, UNRELIABLE, Numbers
from ldslower.simulate.overlaps import Overlap, overlaps
from ldslower.simulate.trace import Trace

_EXPLANATION = """
Two waves touch one byte, one of them writing, with no barrier between. The result then depends on which wave is
faster. The lanes of one wave run in lockstep, so they never race here. The wave size is the kernel's own, so code that
assumes 64 lanes is caught on wave32. A variable gets at most three findings in a kernel. These are not reported:

- two atomics, or the plain read that a compare-and-swap starts from;
- writes of the same value, or of one instruction whose value comes from more than three floating-point operations;
- an access whose address depends on loaded data;
- two accesses that both lie under branches on data, unless they are the read and the write of one counter, as in
  `count += 1`, and that data is not in LDS;
- an address that depends on an argument or on a later group's id, unless it races for both a large and a small value;
- what follows a spin on an atomic or volatile flag, up to the next barrier;
- accesses on the two sides of a call that may hold a barrier and whose body is in another module.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  tile[item] = values[item];
  values[item] = tile[255 - item];  // Needs barrier(CLK_LOCAL_MEM_FENCE) before it.
}
"""

_MOST_FOR_A_VARIABLE = 3
_NEEDS_NARROW_WAVES = attrgetter("needs_narrow_waves")
"""Races that occur at any wave size sort first, so that a message blames the size only where it is the cause."""
_VERBS = {"read": "reads", "write": "writes", "update": "updates"}
_NOUNS = {"read": "read", "write": "write", "update": "atomic update"}


@dataclass(frozen=True)
class _Race:
    """One instance of a race. `earlier` came first in lockstep, which is probably the order that was intended."""

    trace: Trace
    earlier: Access
    later: Access
    items: tuple[int, int]
    offset: int
    needs_narrow_waves: bool
    """Would waves of 64 lanes put every such pair of work-items in lockstep?"""


def _check(subject: Subject) -> Iterator[Violation]:
    if subject.simulation.group.waves < 2:
        return
    seen: dict[object, int] = defaultdict(int)
    for race in sorted(_confirmed(subject.simulation.varied_traces), key=_NEEDS_NARROW_WAVES):
        # Unrolling makes many instructions of one line, and one missing barrier makes many pairs race.
        places = frozenset(subject.path(access.site) for access in (race.earlier, race.later))
        holder = subject.simulation.holder_at(race.later.region, race.offset)
        keys = places, (race.earlier.region, race.trace.ordering.epochs[race.earlier].opened_by)
        if not any(seen[key] for key in keys) and seen[holder] < _MOST_FOR_A_VARIABLE:
            for key in (*keys, holder):
                seen[key] += 1
            yield _violation(subject, race)


def _confirmed(traces: list[Trace]) -> Iterator[_Race]:
    """The races that need no sample, and those with an access that races under each of the first two samples."""
    found: list[dict[frozenset[Site], _Race]] = [{} for _ in traces]
    for trace, races in zip(traces, found, strict=True):
        for race in sorted(_races(trace), key=_NEEDS_NARROW_WAVES):
            races.setdefault(frozenset((race.earlier.site, race.later.site)), race)
    # Single accesses are compared, not pairs: which write a read of a halo meets may change with an argument.
    racing = [{site for sites in races for site in sites} for races in found[:2]]
    for races in found:
        for sites, race in races.items():
            is_sampled = any(race.trace.rests_on_samples(access.depends) for access in (race.earlier, race.later))
            if not is_sampled or any(all(site in other for other in racing) for site in sites):
                yield race


def _races(trace: Trace) -> Iterator[_Race]:
    seen = set()
    for accesses in trace.ordering.unordered(filter(_is_trusted, trace.accesses)):
        # The trips of a loop mostly repeat each other, so each distinct set of accesses is judged once.
        distinct = {(access.site, access.pattern, access.start, access.control): access for access in accesses}
        writes = [access for access in distinct.values() if access.kind != "read"]
        if not writes or (signature := tuple(distinct)) in seen:
            continue
        seen.add(signature)
        order = {access: index for index, access in enumerate(distinct.values())}
        for overlap in overlaps(writes, list(distinct.values()), trace.group.wave):
            place = _harmful_place(overlap, order, trace.group.wave)
            if place is not None:
                pair = [(overlap.write, int(overlap.writers[place])), (overlap.other, int(overlap.others[place]))]
                (earlier, first), (later, second) = sorted(pair, key=lambda each: (order[each[0]], each[1]))
                is_narrow = bool((overlap.writers // 64 == overlap.others // 64).all())
                yield _Race(trace, earlier, later, (first, second), int(overlap.offsets[place]), is_narrow)


def _is_trusted(access: Access) -> bool:
    """Would a real run make this access too? One outside its variable is left to `out-of-bounds`."""
    return not (access.depends & UNRELIABLE or access.control & STEERED or access.is_outside)


def _harmful_place(overlap: Overlap, order: dict[Access, int], wave: int) -> int | None:
    """An index into the overlap at which the order of the two matters. `order` numbers the accesses around them."""
    write, other = overlap.write, overlap.other
    if write.control & other.control & DATA and not _is_counting(write, other):
        # The data may let only one of them happen, as when the one work-item that finds a key writes its place.
        return None
    if other.kind == "read":
        # A loop of compare-and-swap starts from a plain read, and tries again if that was stale.
        is_first_guess = write.site[0].opcode == "cmpxchg" and order[other] < order[write]
        return None if is_first_guess or _rereads_its_own_write(overlap, order, wave) else 0
    ours, theirs = _bytes(write, overlap.writers, overlap.offsets), _bytes(other, overlap.others, overlap.offsets)
    if ours is None or theirs is None:
        # One instruction may well compute the same in two work-items, as where tiles overlap.
        return None if write.site == other.site else 0
    return next(iter(np.flatnonzero(ours != theirs).tolist()), None)


def _is_counting(write: Access, other: Access) -> bool:
    """Are they the two halves of something like `count += 1`?

    Several work-items probably increment a counter, so that is reported even under a branch on data. A branch on data
    in LDS is the exception: in sorted keys or prefix sums it often singles out one work-item.
    """
    return write.pattern.lowest == write.pattern.highest and not write.control & REREAD and write.updates(other)


def _rereads_its_own_write(overlap: Overlap, order: dict[Access, int], wave: int) -> bool:
    """If every wave stores the same value before it reads, it does not matter whose store it sees."""
    offset, waves, values = overlap.offsets[:1], set[int](), set[object]()
    for write in (one for one in order if one.kind != "read" and one.first <= overlap.offsets[0] <= one.last):
        items = write.items[(write.offsets <= offset) & (offset < write.offsets + write.size)]
        stored = _bytes(write, items, np.repeat(offset, len(items))) if len(items) else items
        values.update([write.site] if stored is None else stored.tolist())
        if write.kind == "write" and order[write] < order[overlap.other]:
            waves.update((items // wave).tolist())
    return len(values) == 1 and int(overlap.others[0]) // wave in waves


def _bytes(write: Access, items: Numbers, offsets: Numbers) -> Numbers | None:
    """What some work-items store, each from an offset up to the end of that scalar; None if it is not known."""
    inside = offsets - write.offsets[np.searchsorted(write.items, items)]
    found = np.zeros(len(items), np.uint64)
    for start, size, value in write.stored:
        chosen = (start <= inside) & (inside < start + size)
        if chosen.any():
            if value.depends & UNKNOWN:
                return None
            bits = value.bits if isinstance(value.bits, int) else value.bits[items[chosen]]
            found[chosen] = bits >> (8 * (inside[chosen] - start)).astype(np.uint64)
    return found.view(np.int64) if write.stored else None


def _violation(subject: Subject, race: _Race) -> Violation:
    earlier, later, group = race.earlier, race.later, race.trace.group
    holder = subject.simulation.holder_at(later.region, race.offset)
    first, second = (f"{subject.work_item(item)} in wave {item // group.wave}" for item in race.items)
    samples = subject.sampled_values(race.trace, earlier.depends | earlier.control | later.depends | later.control)
    if earlier is later:
        rival, remedy, others = "itself", "let one work-item write, or give each its own element", []
    else:
        rival, remedy = f"the {_NOUNS[earlier.kind]} at {subject.position(earlier.site)}", "put a barrier between them"
        others = [(earlier.site, f"the {_NOUNS[earlier.kind]} that it races with")]
    if (earlier.kind, later.kind) == ("read", "write") and later.pattern.has_repeats:
        remedy = "use an atomic if the work-items are to update it together, and otherwise " + remedy
    if earlier is not later and race.needs_narrow_waves:
        remedy += f", since a wave of {group.processor} has {group.wave} lanes here, not 64"
    message = (
        f"this {_NOUNS[later.kind]} of {subject.quoted(holder)} races with {rival}: {second} {_VERBS[later.kind]} "
        f"byte {race.offset - holder.start}, which {first} {_VERBS[earlier.kind]}{samples}; {remedy}"
    )
    return Violation(later.site, holder, message, group.is_guess, tuple(others))


RULE = Rule("race", "error", _EXPLANATION, _EXAMPLE, _check)
