"""Decides whether a kernel departs from the layout that LLVM's own pass would give it.

llc's scheduler is chaotic: equivalent layouts of one kernel can differ by a third in registers. So a kernel that gains
nothing gets LLVM's very layout, and llc then makes the same machine code of it as of the input.
"""

from ldslower.formats.summaries import UNKNOWN_ALIGN
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.addressing import Addressing
from ldslower.layout.plan.frame import Frame, Restraint
from ldslower.layout.plan.llvm_layout import llvm_layout
from ldslower.layout.plan.settle import Settled
from ldslower.options import Options
from ldslower.overlay.conflicts import Conflict


def depart_or_conform(frame: Frame, ours: Settled, addressing: Addressing, options: Options) -> Settled:
    """Gives `ours`, with the reason in `frame.departure`, or else LLVM's layout."""
    frame.departure = _need_to_depart(frame, ours, addressing, options)
    if frame.departure or not frame.free:
        return ours
    theirs = llvm_layout(frame.free)
    size = frame.size_at(theirs.size)
    frame.departure = _gain(frame, ours.size, size)
    if frame.departure:
        return ours
    frame.kept_apart += sorted((first.name, second.name, Conflict("no gain")) for first, second in frame.compatible)
    frame.compatible = set()
    aligns = {variable: item.super_aligned().align for variable, item in frame.free.items()}
    return Settled(theirs.addresses, aligns, ours.stack, 0, size, is_llvms=True)


def _need_to_depart(frame: Frame, ours: Settled, addressing: Addressing, options: Options) -> str:
    if ours.stack.stride:
        return "allocas move to LDS"
    if frame.barriers:
        return "new barriers let variables share bytes"
    if not frame.free and all(variable.address is not None for variable in frame.placed):
        return ""
    if any(variable.address is None for variable in frame.placed) or any(map(addressing.is_in_table, frame.free)):
        is_shared = any(_overlap(ours, first, second) for first, second in frame.compatible)
        return "variables share bytes" if is_shared else "functions find its variables in other ways than LLVM's"
    if frame.taken or any(variable.kind != "static" for variable in frame.free):
        return "some of its bytes have their addresses already"
    if options.strategy != "auto" or not options.super_align or not frame.shape.processor.is_known:
        return "the options ask for another layout"
    if any(variable.type_align == UNKNOWN_ALIGN for variable in frame.free):
        return "a summary of version 1 says too little to predict that layout"
    if any(variable.type_align > item.super_aligned().align for variable, item in frame.free.items()):
        return "a variable is less aligned than its type"
    return ""


def _overlap(settled: Settled, first: Variable, second: Variable) -> bool:
    addresses = settled.addresses
    is_free = first in addresses and second in addresses
    return is_free and -second.size < addresses[second] - addresses[first] < first.size


def _gain(frame: Frame, ours: int, theirs: int) -> str:
    added = frame.dynamic_size or 0
    if theirs + added > frame.limit or theirs > min(frame.kernel.summary.declared_frame[1:], default=theirs):
        return "LLVM's layout would not fit"
    if frame.restraint >= Restraint.LAYOUT:
        return ""
    if ours < theirs and not frame.shape.is_same_cost(ours + added, theirs + added):
        return f"it needs {ours} bytes instead of {theirs}"
    return ""
