"""What fences, barriers and waits do for LDS."""

from ldslower.flow.steps import Kind
from ldslower.ir.instructions import Instruction
from ldslower.ir.metadata import Node

_ORDERINGS: dict[str, Kind] = {"release": "release", "acquire": "acquire", "acq_rel": "fence", "seq_cst": "fence"}
_WIDE_ENOUGH = frozenset({"", "workgroup", "cluster", "agent"})
_ADDRESS_SPACE_TAGS = ("amdgpu-synchronize-as", "amdgpu-as")
_WORK_GROUP_BARRIER = -1
_VMCNT_BITS = 0xC00F
"""Where gfx9 and gfx10 keep the count of memory operations that `s_waitcnt` lets be outstanding."""


def fence_kind(fence: Instruction) -> Kind | None:
    """None for a fence that is too narrow, or that is marked as being for other memory."""
    if not fence.parts.understood or fence.parts.scope not in _WIDE_ENOUGH:
        return None
    if listed := fence.attachment("mmra"):
        fields = fence.source.metadata.fields(listed)
        tags = [fence.source.metadata.fields(field) for field in fields if isinstance(field, Node)] or [fields]
        spaces = [tag[1] for tag in tags if len(tag) == 2 and tag[0] in _ADDRESS_SPACE_TAGS]
        if spaces and "local" not in spaces:
            return None
    return _ORDERINGS.get(fence.parts.ordering)


def intrinsic_kind(call: Instruction, name: str, generation: int) -> Kind | None:
    if name == "llvm.amdgcn.s.barrier":
        return "barrier"
    if name == "llvm.amdgcn.endpgm":
        return "skew"
    if not name.startswith(("llvm.amdgcn.s.barrier.", "llvm.amdgcn.s.wait")):
        return None
    argument = call.operands[0].integer if call.operands else None
    if name.startswith("llvm.amdgcn.s.barrier."):
        # With named barriers the waves wait for each other in ways that the steps cannot show.
        if argument != _WORK_GROUP_BARRIER:
            return "skew"
        return "wait" if name.endswith(".wait") else "signal"
    if name == "llvm.amdgcn.s.waitcnt" and generation in (9, 10) and argument is not None:
        return None if argument & _VMCNT_BITS else "drain"
    return "drain" if name == "llvm.amdgcn.s.wait.asynccnt" and argument == 0 else None
