"""`out-of-bounds`: an access leaves its variable, and nothing that was made up takes part."""

from collections.abc import Iterator

import numpy as np

from ldslower.ir.body import Body
from ldslower.ir.operations import operation_of
from ldslower.lint.findings import Finding
from ldslower.lint.subject import Subject
from ldslower.simulate.lanes import GUESSED, MADE_UP
from ldslower.simulate.trace import DYNAMIC_NAME, Access
from ldslower.simulate.variables import Holder


def findings(subject: Subject) -> Iterator[Finding]:
    evaluation, seen, reported = subject.evaluation, set(), set()
    for access in evaluation.trace.accesses:
        key = access.region, access.pattern, access.start, access.size, access.kind
        if (access.depends | access.control) & MADE_UP or key in seen:
            continue
        seen.add(key)
        holder = evaluation.holder_of(access)
        if (holder, access.kind) in reported or (place := _place_outside(access, holder)) is None:
            continue
        if access.is_outside or _walks_over_the_end(evaluation.body_of(access.site[0]), access, place):
            reported.add((holder, access.kind))
            yield _finding(subject, access, holder, place)


def _place_outside(access: Access, holder: Holder) -> int | None:
    """The index of the first work-item that leaves the variable."""
    end = None if holder.size is None else holder.start + holder.size
    if access.first >= holder.start and (end is None or access.last < end):
        return None
    offsets = access.offsets
    outside = offsets < holder.start if end is None else (offsets < holder.start) | (offsets + access.size > end)
    return int(outside.argmax())


def _walks_over_the_end(body: Body, access: Access, place: int) -> bool:
    """After lowering, a pointer no longer says which variable it came from, and the next one starts right behind.

    So the work-items must step over the end at an even pace, from a pointer that is no choice between two.
    """
    strides, pointer = np.diff(access.offsets[max(place - 2, 0) : place + 1]), access.site[0].pointer
    if pointer is None or len(strides) < 2 or strides[0] != strides[1]:
        return False
    while (operation := operation_of(body, pointer)).opcode in ("getelementptr", "addrspacecast"):
        pointer = operation.operands[0]
    return pointer.kind != "local" or operation.opcode in ("load", "inttoptr")


def _finding(subject: Subject, access: Access, holder: Holder, place: int) -> Finding:
    item, offset = int(access.items[place]), int(access.offsets[place]) - holder.start
    is_dynamic = holder.name == DYNAMIC_NAME or (holder.variable is not None and not holder.variable.tail.type.size)
    extent = "" if holder.size is None else f", which has {holder.size} bytes"
    remedy = "give the launch more dynamic LDS" if is_dynamic else "enlarge the variable"
    message = (
        f"this {access.kind} is outside {subject.quoted(holder)}{extent}: {subject.work_item(item)} touches bytes "
        f"{offset} to {offset + access.size - 1}; guard the index" + f" or {remedy}" * (offset >= 0)
    )
    # Every group has a first work-item.
    is_certain = item == 0 and not (access.depends | access.control) & GUESSED
    rests_on_guess = subject.evaluation.group.is_guess and not is_certain
    return subject.finding("out-of-bounds", access.site, holder, message, rests_on_guess)
