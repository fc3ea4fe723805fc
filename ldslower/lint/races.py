"""`race`: two waves touch one byte, one of them writing, with no barrier between.

The lanes of one wave run in lockstep, so only different waves can race. What is made up must not make a race up: an
address may not depend on data, and one that depends on a sampled value must race for large and for small ones.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from ldslower.lint.findings import Finding
from ldslower.lint.overlaps import Overlap, overlaps
from ldslower.lint.subject import Subject
from ldslower.simulate.lanes import DATA, REREAD, STEERED, UNKNOWN, UNRELIABLE, Numbers
from ldslower.simulate.trace import Access, AccessTrace, Pattern, Region, Site

_MOST_FOR_A_VARIABLE = 3
_NEEDS_NARROW_WAVES = attrgetter("needs_narrow_waves")
"""Sorts those races first that any wave size has, so that the size is blamed only where it is the cause."""
_VERBS = {"read": "reads", "write": "writes", "update": "updates"}
_NOUNS = {"read": "read", "write": "write", "update": "atomic update"}


@dataclass(frozen=True)
class _Race:
    """One instance. In lockstep `earlier` came first, so that is the order which the program means."""

    trace: AccessTrace
    earlier: Access
    later: Access
    items: tuple[int, int]
    offset: int
    needs_narrow_waves: bool
    """Would waves of 64 lanes put every such pair of work-items in lockstep?"""


def findings(subject: Subject) -> Iterator[Finding]:
    if subject.evaluation.group.waves < 2:
        return
    seen: dict[object, int] = defaultdict(int)
    for race in sorted(_confirmed(subject.evaluation.varied_traces), key=_NEEDS_NARROW_WAVES):
        # Unrolling makes many instructions of one line, and one missing barrier makes many pairs race.
        places = frozenset(subject.path(access.site) for access in (race.earlier, race.later))
        holder = subject.evaluation.holder_at(race.later.region, race.offset)
        keys = places, (race.earlier.region, race.earlier.opened_by)
        if not any(seen[key] for key in keys) and seen[holder] < _MOST_FOR_A_VARIABLE:
            for key in (*keys, holder):
                seen[key] += 1
            yield _finding(subject, race)


def _confirmed(traces: list[AccessTrace]) -> Iterator[_Race]:
    found: list[dict[frozenset[Site], _Race]] = [{} for _ in traces]
    for trace, races in zip(traces, found, strict=True):
        for race in sorted(_races(trace), key=_NEEDS_NARROW_WAVES):
            races.setdefault(frozenset((race.earlier.site, race.later.site)), race)
    # With a halo whose width is an argument, one read meets one write or another as that argument changes.
    racing = [{site for sites in races for site in sites} for races in found[:2]]
    for races in found:
        for sites, race in races.items():
            is_sampled = any(race.trace.rests_on_samples(access.depends) for access in (race.earlier, race.later))
            if not is_sampled or any(all(site in other for other in racing) for site in sites):
                yield race


def _races(trace: AccessTrace) -> Iterator[_Race]:
    seen = set()
    for accesses in _unordered(trace):
        # The trips of a loop mostly repeat each other.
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


def _unordered(trace: AccessTrace) -> Iterator[list[Access]]:
    """The accesses of each region between two barriers, as far as they can be trusted."""
    between: dict[tuple[Region, int, int], list[Access]] = defaultdict(list)
    barriers, counts = None, set[int]()
    for access in trace.accesses:
        if access.depends & UNRELIABLE or access.control & STEERED or access.is_outside:
            continue
        if access.barriers is not barriers:
            barriers, counts = access.barriers, set(access.barriers.tolist())
        for count in counts:
            part = access if len(counts) == 1 else _of_waves(access, access.barriers == count, trace.group.wave)
            if part:
                between[access.region, access.stretch, count].append(part)
    return iter(between.values())


def _of_waves(access: Access, waves: Numbers, wave: int) -> Access | None:
    chosen = waves[access.items // wave]
    if chosen.all() or not chosen.any():
        return access if chosen.all() else None
    steps = access.pattern.steps[chosen]
    return replace(access, pattern=Pattern(access.items[chosen], steps, int(steps.min()), int(steps.max())))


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
    """Are they the two halves of something like `count += 1`? Nobody counts what only one work-item can find.

    A test of data in LDS is the exception: in sorted keys or prefix sums it often singles out one work-item.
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


def _finding(subject: Subject, race: _Race) -> Finding:
    earlier, later, group = race.earlier, race.later, race.trace.group
    holder = subject.evaluation.holder_at(later.region, race.offset)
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
    return subject.finding("race", later.site, holder, message, group.is_guess, others)
