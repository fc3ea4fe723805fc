"""Finds uses of LDS, and of what assembly has read from it, that come before the wait for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from ldslower.ir.instructions import Instruction
from ldslower.lint.rules import Rule
from ldslower.lint.rules._races import is_trusted
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access, Site, Visit, Wait
from ldslower.simulate.flights import Flight, Moment
from ldslower.simulate.lanes import DATA, STEERED, Numbers
from ldslower.simulate.overlaps import meeting
from ldslower.simulate.simulator import Simulation
from ldslower.simulate.trace import Trace

_EXPLANATION = """
LDS is used while a copy into it may be in flight, so a read may get the old bytes. A copy has landed for its own wave
once that wave has waited for it, and for the other waves after the next barrier. The rule also finds a write to bytes
that a copy out of LDS still reads, and a use of the result of a `ds_read` in assembly before `lgkmcnt` covers it. The
finding names the wait that is too weak, and the count that would do. A kernel gets at most three.

| Copy | Ended by |
|---|---|
| Direct loads, such as `global.load.lds` | `s_waitcnt vmcnt`, or a wait that llc adds |
| Their `async` forms | `asyncmark` with `wait.asyncmark` (Triton's `commit_group` and `wait_group`), or `vmcnt` |
| Loads to LDS through `m0` in assembly | `s_waitcnt vmcnt` |
| The `async` copies of gfx1250 | `s_wait_asynccnt`, or marks |

llc is taken to wait for direct loads at a release fence, and before any access of the same wave that alias scopes do
not set apart. Where it might wait on `vmcnt` for another reason, any such copy counts as landed: at a later load from
global memory, a call, a fence wider than the group, and before gfx90a at any barrier.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  __builtin_amdgcn_global_load_lds(values + item, tile + (item & ~63), 4, 0, 0);
  __builtin_amdgcn_s_barrier();
  values[item] = tile[255 - item];  // Needs s_waitcnt vmcnt(0) before the barrier.
}
"""

_MOST_FINDINGS = 3
_MOST_LOOKS = 2000
"""How many pairs of a copy and an access are compared in one run."""
_MOST_LOOKS_AT_A_READ = 3
_SPELLINGS = {
    "marks": "`wait.asyncmark({0})` (`wait_group({0})`)",
    "vmcnt": "`vmcnt({0})`",
    "lgkmcnt": "`lgkmcnt({0})`",
    "asynccnt": "`s_wait_asynccnt {0}`",
}


@dataclass(frozen=True)
class _Hazard:
    """An access that may come before a copy has landed."""

    trace: Trace
    flight: Flight
    access: Access
    items: Numbers
    """Work-items of one wave whose bytes the copy has."""
    copier: int
    """The wave that makes the copy."""
    offset: int
    weak_wait: tuple[Moment, int] | None
    """The last wait that comes in time, with the count that it would need."""

    @property
    def cause(self) -> Site:
        return self.weak_wait[0].event.site if self.weak_wait else self.flight.copy.site


def _check(subject: Subject) -> Iterator[Violation]:
    if not any(trace.ordering.flights.all for trace in subject.simulation.traces):
        return iter(())
    return subject.first_few(RULE.name, _violations(subject), _MOST_FINDINGS)


def _violations(subject: Subject) -> Iterator[Violation]:
    simulation, reported = subject.simulation, set[object]()
    traces = [trace for trace in simulation.varied_traces if not trace.is_steered]
    found = [list(_hazards(trace)) for trace in traces]
    # An address that depends on an argument must be at fault for both a large and a small value.
    in_both = set.intersection(*({hazard.access.site for hazard in hazards} for hazards in found[:2]))
    real = [hazard for hazards in found for hazard in hazards if _is_exact(hazard) or hazard.access.site in in_both]
    for hazard in real:
        sites = hazard.cause, hazard.access.site
        places = {(subject.path(site), subject.quota(RULE.name, *sites)) for site in sites}
        if reported.isdisjoint(places) and _is_used(simulation, hazard):
            reported |= places
            alike = (other for other in real if other.weak_wait and other.cause == hazard.cause)
            yield _violation(
                subject, hazard, min((other.weak_wait[1] for other in alike if other.weak_wait), default=0)
            )
    for trace in traces:
        for violation in _early_results(subject, trace):
            if (place := subject.path(violation.others[0][0])) not in reported:
                reported.add(place)
                yield violation


def _is_exact(hazard: _Hazard) -> bool:
    accesses = hazard.access, *hazard.flight.copy.accesses
    return not any(hazard.trace.rests_on_samples(access.depends) for access in accesses)


def _is_used(simulation: Simulation, hazard: _Hazard) -> bool:
    return bool(simulation.uses_in(hazard.trace).users(hazard.access, hazard.items).any())


def _pairs(trace: Trace) -> Iterator[tuple[Flight, Access, int, Access]]:
    """Each copy with the accesses of its range that may come too early. Copies keep their order among themselves."""
    for flight in trace.ordering.flights.all:
        for copied in filter(is_trusted, flight.copy.accesses if flight.copy.counter != "lgkmcnt" else ()):
            first, last = copied.first, copied.last
            for index, access in trace.ordering.during(flight):
                is_near = access.region is copied.region and access.first <= last and access.last >= first
                is_alike = access.kind == copied.kind and (access.is_copied or access.kind == "read")
                if is_near and not is_alike and is_trusted(access) and not access.control & copied.control & DATA:
                    yield flight, copied, index, access


def _hazards(trace: Trace) -> Iterator[_Hazard]:
    ordering, size = trace.ordering, trace.group.wave
    for flight, copied, index, access in islice(_pairs(trace), _MOST_LOOKS):
        if (overlap := meeting(copied, access)) is None:
            continue
        waves = overlap.others // size * trace.group.waves + overlap.writers // size
        for place in np.sort(np.unique(waves, return_index=True)[1]).tolist():
            item, copier = int(overlap.others[place]), int(overlap.writers[place]) // size
            if ordering.is_too_early(index, item // size, flight, copier):
                barriers = ordering.epochs[access].barriers[item // size]
                in_time = [
                    (wait, count)
                    for wait, count in flight.weak_waits
                    if (wait.accesses <= index if item // size == copier else wait.barriers[copier] < barriers)
                ]
                items = overlap.others[waves == waves[place]]
                yield _Hazard(
                    trace, flight, access, items, copier, int(overlap.offsets[place]), in_time[-1] if in_time else None
                )
                break


def _stronger(subject: Subject, wait: Wait, count: int) -> str:
    named = f"the wait {_SPELLINGS[wait.counter].format(wait.left)} at {subject.position(wait.site)}"
    return (
        f"{named} must be {count}" if count >= 0 else f"{named} covers no copy after the last `asyncmark`, so add one"
    )


def _violation(subject: Subject, hazard: _Hazard, count: int) -> Violation:
    access, copy, group = hazard.access, hazard.flight.copy, hazard.trace.group
    holder, is_own = (
        subject.simulation.holder_at(access.region, hazard.offset),
        hazard.items[0] // group.wave == hazard.copier,
    )
    others = [(copy.site, "the copy")]
    if hazard.weak_wait and isinstance(wait := hazard.weak_wait[0].event, Wait):
        remedy = _stronger(subject, wait, count)
        others.append((wait.site, "the wait that leaves it in flight"))
    else:
        has_marks = copy.counter == "vmcnt" and ".async." in (copy.site[0].callee or "")
        remedy = f"wait for the copy {'first' if is_own else 'before the barrier'}, as with "
        remedy += _SPELLINGS["marks" if has_marks else copy.counter].format(0)
    depends = access.depends | access.control | copy.control
    copier = "its own wave" if is_own else f"wave {hazard.copier}"
    message = (
        f"this {access.noun} of {subject.quoted(holder)} may come before the end of the copy at "
        f"{subject.position(copy.site)}: {subject.work_item(int(hazard.items[0]))} {access.kind}s byte "
        f"{hazard.offset - holder.start}, which {copier} is still copying"
        f"{subject.sampled_values(hazard.trace, depends)}; {remedy}"
    )
    return Violation(access.site, holder, message, group.is_guess, tuple(others))


def _is_before(moment: Moment, visit: Visit, user: Instruction, depth: int) -> bool:
    """Does a moment come no later than an instruction of a visit, which has `depth` - 1 calls around it?"""
    if visit.start <= moment.events < visit.stop:
        return moment.event.site[-depth].index <= user.index
    return moment.events < visit.start


def _early_results(subject: Subject, trace: Trace) -> Iterator[Violation]:
    """The reads in assembly whose register is used before its wait."""
    looks: dict[Site, int] = {}
    for flight in trace.ordering.flights.all:
        copy = flight.copy
        looks[copy.site] = looks.get(copy.site, 0) + 1
        is_judged = copy.counter == "lgkmcnt" and copy.accesses and not copy.control & STEERED
        if not is_judged or looks[copy.site] > _MOST_LOOKS_AT_A_READ:
            continue
        if (use := subject.simulation.uses_in(trace).first_use(copy.accesses[0])) is None:
            continue
        visit, user = use
        is_before = partial(_is_before, visit=visit, user=user, depth=len(copy.site))
        if any(map(is_before, flight.landings.values())):
            continue
        waits = [(moment.event, count) for moment, count in flight.weak_waits if is_before(moment)]
        remedy = "wait with `s_waitcnt lgkmcnt(0)` first, in assembly that has the result as an operand"
        if waits and isinstance(wait := waits[-1][0], Wait):
            remedy = _stronger(subject, wait, waits[-1][1])
        holder = subject.simulation.holder_of(copy.accesses[0])
        message = (
            f"this uses the result of the read of {subject.quoted(holder)} at {subject.position(copy.site)} before "
            f"it has arrived, since llc adds no wait for a read in assembly; {remedy}"
        )
        yield Violation((user, *copy.site[1:]), holder, message, others=((copy.site, "the read"),))


RULE = Rule("missing-wait", "error", _EXPLANATION, _EXAMPLE, _check)
