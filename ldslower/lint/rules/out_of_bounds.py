"""Finds accesses that leave their variable for ordinary values of the arguments, whatever the data is."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ldslower.ir.body import Body
from ldslower.ir.operations import operation_of
from ldslower.lint.rules import Rule
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access
from ldslower.simulate.holders import Holder
from ldslower.simulate.lanes import BOUNDING, DATA, FOREIGN, GUESSED, LATE, PLACED, REREAD, SAMPLED, STEERED, UNRELIABLE
from ldslower.simulate.simulator import Simulation
from ldslower.simulate.trace import Trace

_EXPLANATION = """
An access leaves its variable, so it may read or destroy another one. It is reported if its address depends on no
argument and no data. It may depend on the group's id, which is that of the first group, and also of the last if the
grid is known. The usual guards do not hide it: a test of the global id or the group's id against an argument, and a
loop over an argument. These are not reported:

- an access under a test of the local id against an argument, or of loaded data, which may be what keeps it inside,
  unless the whole group must pass that test together because it also guards a barrier;
- a late trip of a loop over an argument, since the argument may never be that large;
- at a guessed launch, a guarded access that more than a few work-items make outside;
- in a lowered module, an access that stays in the frame, unless neighbouring work-items step over the end of a
  variable. There a pointer no longer says which variable it came from.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void differences(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  tile[item] = values[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[item] -= tile[item + 1];  // The last work-item reads past the end.
}
"""

_FEW_OF_A_GROUP = 32
_MOST_LOOKS = 16
"""How many reads outside one variable are searched for a work-item that uses its value."""


def _check(subject: Subject) -> Iterator[Violation]:
    simulation, looks = subject.simulation, Counter[object]()
    traces = simulation.traces
    if simulation.launch.grid and any(access.depends & PLACED for access in traces[0].accesses):
        traces = [*traces, simulation.last_trace]
    for trace in traces:
        for access, holder, is_first in _leaving(simulation, trace):
            if looks and looks[_key(subject, access, holder)] >= _MOST_LOOKS:
                continue
            if not _is_real(simulation, trace, access, holder, is_first):
                continue
            places = np.flatnonzero(access.leaving(holder.start, holder.size))
            users = simulation.uses_in(trace).users(access, access.items[places], BOUNDING | UNRELIABLE)
            looks[_key(subject, access, holder)] += _MOST_LOOKS if users.any() else 1
            if users.any():
                yield _violation(subject, trace, access, holder, int(places[users.argmax()]))


def _key(subject: Subject, access: Access, holder: Holder) -> object:
    return holder, access.kind, subject.quota(RULE.name, access.site)


def _leaving(simulation: Simulation, trace: Trace) -> Iterator[tuple[Access, Holder, bool]]:
    """Each access that leaves its variable, and whether it is the first of its instruction and of its pattern."""
    seen, earlier = set[object](), set[object]()
    for access in trace.accesses:
        kin = access.site, (access.region, access.pattern, access.kind, access.control)
        is_first = earlier.isdisjoint(kin)
        earlier.update(kin)
        key = kin[1], access.start, access.size
        if access.depends & (UNRELIABLE | LATE) or access.control & (STEERED | BOUNDING) or key in seen:
            continue
        seen.add(key)
        holder = simulation.holder_of(access)
        if (place := _place_outside(access, holder)) is None:
            continue
        if access.is_outside or _walks_over_the_end(access.visit.body, access, place):
            yield access, holder, is_first


def _is_real(simulation: Simulation, trace: Trace, access: Access, holder: Holder, is_first: bool) -> bool:
    """Does it happen with arguments that a real launch has?"""
    is_under_data = access.control & (DATA | FOREIGN | REREAD)
    if not is_under_data and not trace.rests_on_samples(access.depends | access.control):
        return not trace.is_steered
    if trace is not simulation.traces[0]:
        return False
    if access.depends & SAMPLED:
        # Where the global id is the index, a test of it may be what keeps it inside.
        return False
    if trace.group.is_guess and access.leaving(holder.start, holder.size).sum() * _FEW_OF_A_GROUP > trace.group.count:
        # The guess is more likely too large. A few work-items that step outside are a slip in an index.
        return False
    if holder.size == 0:
        return False
    if is_first and not holder.is_dynamic and not access.leaving(holder.start, holder.size).all():
        return True
    # An unrolled loop or a size test may take this path only for large arguments, so the smallest must lead there too.
    same = access.site, access.region, access.start
    return not is_under_data and any(
        (other.site, other.region, other.start) == same and other.leaving(holder.start, holder.size).any()
        for other in simulation.smallest_trace.accesses
    )


def _place_outside(access: Access, holder: Holder) -> int | None:
    """The index of the first work-item that leaves the variable."""
    if access.first >= holder.start and (holder.size is None or access.last < holder.start + holder.size):
        return None
    return 0 if access.pattern.is_one_address else int(access.leaving(holder.start, holder.size).argmax())


def _walks_over_the_end(body: Body, access: Access, place: int) -> bool:
    """In a lowered module, does an access overrun its variable, rather than mean the next one in the frame?

    It does if the work-items cross the end with a constant stride, and no `select` or `phi` chooses the pointer.
    """
    strides, pointer = np.diff(access.offsets[max(place - 2, 0) : place + 1]), access.site[0].pointer
    if pointer is None or len(strides) < 2 or strides[0] != strides[1]:
        return False
    while (operation := operation_of(body, pointer)).opcode in ("getelementptr", "addrspacecast"):
        pointer = operation.operands[0]
    return pointer.kind != "local" or operation.opcode in ("load", "inttoptr")


def _violation(subject: Subject, trace: Trace, access: Access, holder: Holder, place: int) -> Violation:
    item, offset = int(access.items[place]), int(access.offsets[place]) - holder.start
    is_dynamic = holder.is_dynamic or (holder.variable is not None and not holder.variable.tail.type.size)
    extent = "" if holder.size is None else f", which has {holder.size} bytes"
    remedy = "give the launch more dynamic LDS" if is_dynamic else "enlarge the variable"
    samples = subject.sampled_values(trace, access.depends | access.control)
    message = (
        f"this {access.noun} is outside {subject.quoted(holder)}{extent}: {subject.work_item(item)} touches bytes "
        f"{offset} to {offset + access.size - 1}{samples}; guard the index" + f" or {remedy}" * (offset >= 0)
    )
    # Work-item 0 exists in a group of any shape, so its fault does not depend on the guess.
    is_certain = item == 0 and not (access.depends | access.control) & GUESSED
    rests_on_guess = subject.simulation.group.is_guess and not is_certain
    return Violation(access.site, holder, message, rests_on_guess)


RULE = Rule("out-of-bounds", "error", _EXPLANATION, _EXAMPLE, _check)
