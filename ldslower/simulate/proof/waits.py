"""What a wave's waits tell a proof. Only those that the program states count, and none that llc may add."""

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.copies import MARK, WAIT_FOR_MARKS, copy_form
from ldslower.amdgpu.counters import Counter, counts_of
from ldslower.ir.instructions import Instruction
from ldslower.simulate.events import Site
from ldslower.simulate.proof.phases import Footprint, Phase
from ldslower.simulate.proof.slices import Slice


def _left_by(wait: Instruction, generation: int) -> dict[Counter, int]:
    """How many operations it leaves unfinished, on each counter that it waits on."""
    stem, count = intrinsics.stem_of(wait.callee), wait.operands[0].integer if wait.operands else None
    if count is None:
        return {}
    if stem == "llvm.amdgcn.s.wait.dscnt":
        return {"lgkmcnt": count}
    return counts_of(count, generation) if stem == intrinsics.WAIT_FOR_COUNTERS and generation < 12 else {}


def follows_a_wait(barrier: Instruction, code: Slice, generation: int) -> bool:
    """Does the wave wait for all its accesses to LDS before it, in its block and after the last of them?"""
    steps = code.block(barrier.block).steps
    for earlier in reversed(steps[: steps.index(barrier)]):
        if action := code.actions.get(earlier):
            if action.is_wait and _left_by(earlier, generation).get("lgkmcnt") == 0:
                return True
            if action.touches or action.callee:
                break
    return False


def apply(site: Site, phase: Phase, generation: int) -> None:
    """A wait or a mark that all waves reach. Loads end in the order of their start, so other loads only help."""
    call, *callers = site
    if call.callee == MARK:
        phase.count(marks=int(not callers))
    elif call.callee == WAIT_FOR_MARKS:
        marks = call.operands[0].integer if call.operands and not callers else None
        if marks is not None and marks >= 0:
            phase.land(lambda copy, progress: _is_marked(copy) and progress.marks > marks)
    elif (left := _left_by(call, generation).get("vmcnt")) is not None:
        phase.land(lambda copy, progress: progress.copies >= left)


def _is_marked(copy: Footprint) -> bool:
    """Marks cover the `async` forms. Each function has marks of its own, and only the kernel's are followed."""
    form = copy_form(copy.site[0].callee)
    return len(copy.site) == 1 and form is not None and not form.is_tracked
