"""Finds values that come from bytes which nothing can have written.

One run shows which bytes were written in it. A region is judged only if every real run writes those same bytes.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ldslower.ir.instructions import Instruction
from ldslower.ir.operations import operation_of
from ldslower.lint.rules import Rule
from ldslower.lint.rules._races import races_of
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Access, CutLoop, Poll, Region, Unseen
from ldslower.simulate.lanes import BOUNDING, SAMPLED, UNRELIABLE, Mask
from ldslower.simulate.simulator import Simulation
from ldslower.simulate.trace import Trace

_EXPLANATION = """
A value is used from bytes that nothing can have written. LDS holds what an earlier group left there, so the kernel may
pass its tests and fail later; even a weight of zero does not hide a NaN. The value must steer a branch or reach global
memory, directly or through LDS, since kernels often copy a tile's padding without harm. An atomic addition does not
count as a first write. A variable gets one finding in a kernel. These are not reported:

- any read if the launch is a guess, or if the variable has a `race`;
- a variable with a write that the run did not reach, or whose place or guard depends on an argument or on data, unless
  the read lies under the same guard;
- a value that passes through a mask, a call, private memory or a shuffle, and so most of those in code at `-O0`.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  if (item < 250) tile[item] = values[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[item] = tile[255 - item];  // The last six elements were never written.
}
"""

_MOST_BYTES = 1 << 19
_MOST_LOOKS = 8
"""How many reads of one region are followed to see whether their values are used."""
_ADDITIONS = frozenset({"add", "sub", "fadd", "fsub"})


def _check(subject: Subject) -> Iterator[Violation]:
    simulation, looks = subject.simulation, Counter[object]()
    if simulation.group.is_guess:
        return
    trace = simulation.traces[0]
    for read, is_unwritten in _unwritten_reads(trace, _guards_of_writes(trace)):
        region, holder = read.region, simulation.holder_of(read)
        is_unwritten &= ~read.leaving(holder.start, holder.size)
        if not is_unwritten.any():
            continue
        key = region, subject.quota(RULE.name, read.site)
        if not looks[key] and _may_be_written_elsewhere(subject, trace, region):
            looks[key] = _MOST_LOOKS
        if looks[key] < _MOST_LOOKS:
            looks[key] += 1
            if simulation.uses_in(trace).consumers(read, read.items[is_unwritten], BOUNDING | UNRELIABLE).any():
                looks[key] = _MOST_LOOKS
                yield _violation(subject, trace, read, int(is_unwritten.argmax()))


def _is_addition(access: Access) -> bool:
    return access.kind == "update" and not _ADDITIONS.isdisjoint(access.site[0].parts.flags)


def _guards_of_writes(trace: Trace) -> dict[Region, int]:
    """What decides which bytes of each region are written."""
    guards = Counter[Region]()
    for access in trace.accesses:
        if access.kind != "read" and not _is_addition(access):
            guards[access.region] |= access.control | (BOUNDING if access.depends & (SAMPLED | UNRELIABLE) else 0)
    return guards


def _unwritten_reads(trace: Trace, guards: dict[Region, int]) -> Iterator[tuple[Access, Mask]]:
    """Each read, with the work-items of which no byte has been written."""
    written: dict[Region, Mask] = {}
    doubtful = {region for region, depends in guards.items() if depends & (BOUNDING | UNRELIABLE)}
    read = {access.region for access in trace.accesses if access.kind == "read"}
    seen, barriers = set[object](), None
    for event in trace.events_before_abort:
        if isinstance(event, (Unseen, Poll)):
            return
        if isinstance(event, CutLoop):
            doubtful |= event.unfinished
        if not isinstance(event, Access) or event.region in doubtful or _is_addition(event):
            continue
        if (counts := trace.ordering.epochs[event].barriers) is not barriers and np.ptp(barriers := counts):
            # Waves at different barriers run in another order here than they really do.
            return
        if (key := (event.region, event.pattern, event.start, event.size, event.kind)) in seen or key[0] not in read:
            continue
        seen.add(key)
        size = min(event.region.size or _MOST_BYTES, _MOST_BYTES)
        if (bytes_written := written.get(event.region)) is None:
            bytes_written = written[event.region] = np.zeros(size, np.bool_)
        touched = event.offsets[:, None] + np.arange(event.size)
        if event.first < 0 or event.last >= size:
            touched = np.clip(touched, 0, size - 1)
        if event.kind != "read":
            bytes_written[touched] = True
        elif _is_exact(event, guards.get(event.region, 0)):
            is_unwritten = ~bytes_written[touched].any(axis=1) & ~event.leaving(0, size)
            if is_unwritten.any():
                yield event, is_unwritten


def _is_exact(read: Access, guards: int) -> bool:
    """Would a real run read these bytes, after the same writes?"""
    if read.depends & (SAMPLED | UNRELIABLE) or read.control & (BOUNDING | UNRELIABLE):
        return False
    # A loop over an argument may never get to its later trips, so the writes must lie in it too.
    return not (guards | read.control) & SAMPLED or guards == read.control


def _may_be_written_elsewhere(subject: Subject, trace: Trace, region: Region) -> bool:
    """By an instruction that this run has not reached, or by a wave that races with the reader."""
    simulation = subject.simulation
    reached = {access.site[0] for access in trace.accesses}
    unreached = (one for one in simulation.possible_writes if one not in reached)
    is_racing = any(race.later.region is region for race in races_of(subject))
    return is_racing or any(_may_write(simulation, instruction, region) for instruction in unreached)


def _may_write(simulation: Simulation, instruction: Instruction, region: Region) -> bool:
    body, pointer = simulation.body_of(instruction), instruction.pointer
    if pointer is None or region.variable is None or region.is_dynamic:
        return True
    while (operation := operation_of(body, pointer)).opcode in ("getelementptr", "addrspacecast"):
        pointer = operation.operands[0]
    return pointer.name == region.variable.name if pointer.kind == "global" else operation.opcode != "alloca"


def _violation(subject: Subject, trace: Trace, read: Access, place: int) -> Violation:
    offset = int(read.offsets[place])
    holder = subject.simulation.holder_at(read.region, offset)
    message = (
        f"this read of {subject.quoted(holder)} gives a value that is used but was never written: "
        f"{subject.work_item(int(read.items[place]))} reads bytes {offset - holder.start} to "
        f"{offset - holder.start + read.size - 1}{subject.sampled_values(trace, read.control)}; "
        "write them first, or guard the read"
    )
    return Violation(read.site, holder, message)


RULE = Rule("uninitialized-read", "warning", _EXPLANATION, _EXAMPLE, _check)
