"""What one fence, barrier, counter wait or unseen call does to order the work-items of a group."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.assembly import lines_of
from ldslower.amdgpu.counters import vmcnt_of
from ldslower.amdgpu.target import Processor
from ldslower.analysis.instructions import is_plain_intrinsic_read, is_volatile
from ldslower.decisions import Reason, because
from ldslower.ir.body import Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.metadata import Node
from ldslower.ir.values import Value

Order = Literal["release", "acquire", "fence", "barrier", "signal", "wait", "counter", "unknown"]
"""
fence    Both a release and an acquire.
barrier  A signal and a wait, of the barrier that the whole work-group takes part in.
counter  The wave waits for memory operations of its own.
unknown  It may hold any barriers, or wait for other waves in some other way.
"""

_ORDERINGS: dict[str, Order] = {"release": "release", "acquire": "acquire", "acq_rel": "fence", "seq_cst": "fence"}
_WIDE_ENOUGH = frozenset({"", "workgroup", "cluster", "agent"})
_ADDRESS_SPACE_TAGS = ("amdgpu-synchronize-as", "amdgpu-as")
_WORK_GROUP_BARRIER = -1


class Effect(NamedTuple):
    """What one instruction does to synchronise."""

    order: Order | None = None
    polls: bool = False
    """Can it see what another wave has done since the last barrier?"""
    is_ordinary_read: bool = False
    """Does it count as a poll only because it may bypass the caches, or because it reads a clock?"""
    may_wait: Reason | None = None
    """If it may itself wait for other work-items, outside a barrier: what kind of call it is."""
    callee: Function | None = None
    """The function that it calls, where its body is known. What that does is not included here."""

    @property
    def is_fence(self) -> bool:
        return self.order in ("release", "acquire", "fence")

    @property
    def is_barrier(self) -> bool:
        """Might it be one, or a half of one?"""
        return self.order in ("barrier", "signal", "wait", "unknown")


def fence_order(fence: Instruction, spaces: frozenset[str] = frozenset({"local"})) -> Order | None:
    """None for a fence that is narrower than the work-group, or that is marked as leaving out one of `spaces`."""
    if not fence.parts.understood or fence.parts.scope not in _WIDE_ENOUGH:
        return None
    if listed := fence.attachment("mmra"):
        fields = fence.source.metadata.fields(listed)
        tags = [fence.source.metadata.fields(field) for field in fields if isinstance(field, Node)] or [fields]
        if any(len(tag) != 2 or tag[0] not in _ADDRESS_SPACE_TAGS for tag in tags if tag):
            # Any other annotation may exempt accesses from the fence.
            return None
        if any(tags) and not spaces <= {tag[1] for tag in tags if tag}:
            return None
    return _ORDERINGS.get(fence.parts.ordering)


def ends_copies(call: Instruction, processor: Processor) -> bool:
    """Does a counter wait let none of the wave's asynchronous copies be outstanding?"""
    name, count = intrinsics.stem_of(call.callee), call.operands[0].integer if call.operands else None
    if name == intrinsics.WAIT_FOR_COUNTERS:
        return processor.has_direct_loads and count is not None and not vmcnt_of(count)
    return name == intrinsics.WAIT_FOR_COPIES and count == 0


def _intrinsic_order(call: Instruction, intrinsic: intrinsics.Intrinsic | None) -> Order | None:
    kind = intrinsic.synchronisation if intrinsic else "none"
    if kind in ("signal", "wait") and [operand.integer for operand in call.operands] != [_WORK_GROUP_BARRIER]:
        # At a named barrier the waves wait for each other in ways that we do not model.
        return "unknown"
    return None if kind == "none" else "unknown" if kind == "other" else kind


def whole_barrier_at(body: Body, index: int) -> tuple[Instruction, Instruction] | None:
    """The first and last instruction of a work-group barrier, if `index` is one or one of its adjacent halves."""

    def order(instruction: Instruction) -> "Order | None":
        return _intrinsic_order(instruction, intrinsics.intrinsic_named(body.calls.get(instruction)))

    instruction = body.instructions[index]
    if (own := order(instruction)) == "barrier":
        return instruction, instruction
    first = max(index - (own == "wait"), 0)
    halves = body.instructions[first : first + 2]
    return (halves[0], halves[1]) if list(map(order, halves)) == ["signal", "wait"] else None


def effect_of_intrinsic(body: Body, call: Instruction, intrinsic: intrinsics.Intrinsic) -> Effect:
    if intrinsic.has_cache_policy and is_plain_intrinsic_read(call):
        return Effect()
    order = _intrinsic_order(call, intrinsic)
    # What a copy has read can be looked at afterwards, although the call has no result.
    is_seen = "copy" in intrinsic.pointers or order == "unknown" or (intrinsic.polls and is_used(body, call))
    polls = (intrinsic.polls and is_seen) or ("read" in intrinsic.pointers and is_volatile(call))
    is_ordinary_read = polls and (intrinsic.memory != "any" or "copy" in intrinsic.pointers)
    return Effect(
        order,
        polls,
        is_ordinary_read,
        because("a call to @{}", call.callee) if order == "unknown" else None,
    )


def _touches_nothing(attributes: Mapping[str, str]) -> bool:
    return attributes.get("memory") == "(none)" or "readnone" in attributes


def effect_of_unseen_call(call: Instruction, declaration: Function | None) -> Effect:
    """The effect of inline assembly, or of a callee whose body is not known.

    Only its attributes can rule things out.
    """
    callee = call.parts.callee
    if callee is not None and callee.kind == "assembly":
        return _effect_of_assembly(callee, call)
    if intrinsics.is_library_barrier(call.callee) and declaration and not declaration.is_definition:
        return Effect("barrier")
    attributes = {**(declaration.attributes if declaration else {}), **call.call_attributes}
    touches_nothing = _touches_nothing(attributes)
    only_reads = touches_nothing or attributes.get("memory") == "(read)" or "readonly" in attributes
    returns = "willreturn" in attributes
    # A barrier without fences is convergent, but `nosync` allows it.
    has_no_barrier = (touches_nothing and returns) or (
        "convergent" not in attributes and (only_reads or "nosync" in attributes)
    )
    what = because("a call to @{}", call.callee) if call.callee else because("an indirect call")
    may_wait = (
        None
        if has_no_barrier and (returns or touches_nothing)
        else because("{}, which may wait for other work-items", what)
    )
    return Effect(None if has_no_barrier else "unknown", not touches_nothing, may_wait=may_wait)


def _effect_of_assembly(assembly: Value, call: Instruction) -> Effect:
    """Assembly that is only a comment does nothing. ROCm's device library uses such to keep values from being moved."""
    code = "".join(lines_of(assembly.name))
    has_effects = "~{memory}" in assembly.attributes or (code and "sideeffect" in assembly.attributes)
    if has_effects or "ds_" in code or "barrier" in code:
        return Effect("unknown", True, may_wait=because("inline assembly, which may wait for other work-items"))
    return Effect(polls=bool(code) and call.name is not None)


def is_used(body: Body, instruction: Instruction) -> bool:
    return instruction.name is not None and bool(body.users(instruction.name))
