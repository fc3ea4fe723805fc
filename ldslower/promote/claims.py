"""Drops the alias claims that are false once the bytes of a slice serve more than one object.

They do when two allocas overlap, when a function with a slice is called again, and when an alloca's lifetime starts
again: the markers, which kept the accesses of one lifetime from those of the next, are gone after promotion.
"""

from collections.abc import Sequence

from ldslower.amdgpu import intrinsics
from ldslower.analysis.claims import claims_to_drop_from_call, metadata_claims
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.pointers import Pointers, Web
from ldslower.formats.allocas import Slot
from ldslower.ir import types, values
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function


def has_several_lifetimes(flow: ControlFlow, web: Web) -> bool:
    starts = [
        use.instruction for use in web.uses if intrinsics.stem_of(use.instruction.callee) == intrinsics.LIFETIME_START
    ]
    return len(starts) > 1 or any(flow.loop_depth.get(start.block) for start in starts)


def overlaps_another(slot: Slot, slots: Sequence[Slot]) -> bool:
    return any(other is not slot and -other.size < other.offset - slot.offset < slot.size for other in slots)


def drop_claims(editor: Editor, pointers: Pointers, function: Function, root: str) -> list[tuple[Function, str]]:
    """Drops one function's claims about one pointer. Returns the parameters that receive it as a flat pointer."""
    receivers = []
    for use in pointers.of_local(function, root).uses:
        instruction = use.instruction
        if use.role == "argument":
            editor.detach(instruction, claims_to_drop_from_call(instruction))
            callee = pointers.module.functions[instruction.callee or ""]
            if use.value.type.space != types.PRIVATE:
                receivers.append((callee, callee.parameters[use.position].name))
        elif intrinsics.stem_of(instruction.callee) == intrinsics.INVARIANT_START:
            editor.redefine_as_copy(instruction, values.zero(types.pointer()))
        elif use.role in ("read", "write", "update"):
            editor.detach(instruction, metadata_claims(instruction))
    return receivers
