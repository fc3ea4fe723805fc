"""Decides whether a kernel departs from the layout that LLVM's own pass would give it.

llc's scheduler is chaotic: equivalent layouts of one kernel can differ by a third in registers. So a kernel that gains
nothing gets LLVM's very layout, and llc then makes the same machine code of it as of the input.
"""

from ldslower.formats.summaries import UNKNOWN_ALIGN
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Restraint, Reuse
from ldslower.layout.plan.llvm_layout import llvm_layout
from ldslower.layout.plan.settle import Settled
from ldslower.settings import Planning


def depart_or_conform(frame: Frame, reuse: Reuse, ours: Settled, addressing: Addressing, planning: Planning) -> Settled:
    """Gives `ours`, with the reason for departing, or else LLVM's layout."""
    if (need := _need_to_depart(frame, reuse, ours, addressing, planning)) or not frame.space.free:
        return ours._replace(departure=need)
    theirs = llvm_layout(frame.space.free)
    size = frame.space.size_at(theirs.size)
    if gain := _gain(frame, ours.size, size):
        return ours._replace(departure=gain)
    aligns = {variable: item.super_aligned().align for variable, item in frame.space.free.items()}
    return Settled(theirs.addresses, aligns, ours.stack, 0, size, shares={}, is_llvms=True)


def _need_to_depart(frame: Frame, reuse: Reuse, ours: Settled, addressing: Addressing, planning: Planning) -> str:
    if ours.stack.stride:
        return "allocas move to LDS"
    if reuse.barriers:
        return "new barriers let variables share bytes"
    if not frame.space.free and all(variable.address is not None for variable in frame.space.placed):
        return ""
    if any(variable.address is None for variable in frame.space.placed) or any(
        map(addressing.is_in_table, frame.space.free)
    ):
        return "variables share bytes" if ours.shares else "functions find its variables in other ways than LLVM's"
    if frame.space.taken or any(variable.kind != "static" for variable in frame.space.free):
        return "some of its bytes have their addresses already"
    if not planning.allows_llvms_layout or not frame.shape.processor.is_known:
        return "the options ask for another layout"
    if any(variable.type_align == UNKNOWN_ALIGN for variable in frame.space.free):
        return "a summary of version 1 says too little to predict that layout"
    if any(variable.type_align > item.super_aligned().align for variable, item in frame.space.free.items()):
        return "a variable is less aligned than its type"
    return ""


def _gain(frame: Frame, ours: int, theirs: int) -> str:
    added = frame.dynamic_size or 0
    if theirs + added > frame.limit or theirs > min(frame.kernel.summary.declared_frame[1:], default=theirs):
        return "LLVM's layout would not fit"
    if frame.restraint >= Restraint.LAYOUT:
        return ""
    if ours < theirs and not frame.shape.is_same_cost(ours + added, theirs + added):
        return f"it needs {ours} bytes instead of {theirs}"
    return ""
