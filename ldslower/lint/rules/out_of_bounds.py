"""Finds accesses that leave their variable whatever the arguments and the data are."""

from collections.abc import Iterator

import numpy as np

from ldslower.ir.body import Body
from ldslower.ir.operations import operation_of
from ldslower.lint.rules import Rule
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access
from ldslower.simulate.holders import Holder
from ldslower.simulate.lanes import GUESSED, MADE_UP

_EXPLANATION = """
An access leaves its variable, so it may read or destroy another one. It is reported if neither its address nor a
branch that leads to it depends on an argument or on data. After lowering, a pointer no longer says which variable it
came from. An access is then reported only if it leaves the frame, or if neighbouring work-items step over the end of a
variable.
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


def _check(subject: Subject) -> Iterator[Violation]:
    simulation, seen, reported = subject.simulation, set(), set()
    for access in simulation.trace.accesses:
        key = access.region, access.pattern, access.start, access.size, access.kind
        if (access.depends | access.control) & MADE_UP or key in seen:
            continue
        seen.add(key)
        holder = simulation.holder_of(access)
        if (holder, access.kind) in reported or (place := _place_outside(access, holder)) is None:
            continue
        if access.is_outside or _walks_over_the_end(simulation.body_of(access.site[0]), access, place):
            reported.add((holder, access.kind))
            yield _violation(subject, access, holder, place)


def _place_outside(access: Access, holder: Holder) -> int | None:
    """The index of the first work-item that leaves the variable."""
    if access.first >= holder.start and (holder.size is None or access.last < holder.start + holder.size):
        return None
    return int(access.leaving(holder.start, holder.size).argmax())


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


def _violation(subject: Subject, access: Access, holder: Holder, place: int) -> Violation:
    item, offset = int(access.items[place]), int(access.offsets[place]) - holder.start
    is_dynamic = holder.is_dynamic or (holder.variable is not None and not holder.variable.tail.type.size)
    extent = "" if holder.size is None else f", which has {holder.size} bytes"
    remedy = "give the launch more dynamic LDS" if is_dynamic else "enlarge the variable"
    message = (
        f"this {access.kind} is outside {subject.quoted(holder)}{extent}: {subject.work_item(item)} touches bytes "
        f"{offset} to {offset + access.size - 1}; guard the index" + f" or {remedy}" * (offset >= 0)
    )
    # Work-item 0 exists in a group of any shape, so its fault does not depend on the guess.
    is_certain = item == 0 and not (access.depends | access.control) & GUESSED
    rests_on_guess = subject.simulation.group.is_guess and not is_certain
    return Violation(access.site, holder, message, rests_on_guess)


RULE = Rule("out-of-bounds", "error", _EXPLANATION, _EXAMPLE, _check)
