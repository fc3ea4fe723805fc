"""What each instruction means to a proof. One that is not listed as harmless ends it."""

from dataclasses import dataclass
from typing import Literal

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.assembly import statements_of
from ldslower.amdgpu.banks import direct_load_stride
from ldslower.amdgpu.copies import MARK, WAIT_FOR_MARKS, copy_form
from ldslower.analysis.barriers import effect_of_unseen_call, fence_order, whole_barrier_at
from ldslower.analysis.instructions import is_plain_load, matches_parameters
from ldslower.callgraph.local import visible_function
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.module import Module
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS, LISTS
from ldslower.ir.values import Value
from ldslower.simulate.builtins import LIBRARY
from ldslower.simulate.proof.doubts import Cause

Order = Literal["release", "barrier", "acquire"]

_HARMLESS = BINARY | CASTS | COMPARISONS | LISTS
_HARMLESS |= {"getelementptr", "extractvalue", "insertvalue", "phi", "alloca", "unreachable", "#dbg"}
_FENCES: dict[str | None, tuple[Order, ...]] = {
    "release": ("release",),
    "acquire": ("acquire",),
    "fence": ("acquire", "release"),
}
_FENCED_BARRIER: tuple[Order, ...] = ("release", "barrier", "acquire")
_NARROW_SCOPES = ("wavefront", "singlethread", "wavefront-one-as", "singlethread-one-as")
_HARMLESS_STATEMENTS = ("move", "add", "compute", "memory", "wait")


@dataclass(frozen=True)
class Touch:
    """An access that may be to LDS."""

    pointer: Value
    is_write: bool
    size: int | Value
    is_atomic: bool = False
    stored: Value | None = None


@dataclass(frozen=True)
class Action:
    """What an instruction does besides giving a result."""

    touches: tuple[Touch, ...] = ()
    orders: tuple[Order, ...] = ()
    callee: Function | None = None
    refusal: Cause | None = None
    is_copy: bool = False
    """Is it a direct-to-LDS load? Its one touch has the address of the wave, and not of each lane."""
    is_wait: bool = False
    """Is it a wait on a counter or for marks, or a mark?"""

    @property
    def inputs(self) -> list[Value]:
        """The values that the accesses need. That of a store matters only if all work-items store to one place."""
        sizes = [touch.size for touch in self.touches if isinstance(touch.size, Value)]
        stored = [touch.stored for touch in self.touches if touch.stored and touch.pointer.kind != "local"]
        return [*(touch.pointer for touch in self.touches), *sizes, *stored]


def action_of(instruction: Instruction, body: Body, module: Module, spaces: frozenset[int]) -> Action | None:
    """None if it does nothing to LDS or to the order of waves. Only pointers of `spaces` can point into LDS."""
    opcode = instruction.opcode
    if opcode in _HARMLESS:
        return None
    if opcode not in (*ACCESSES, "call", "fence", "br", "switch", "ret") or not instruction.parts.understood:
        return Action(refusal="instruction")
    if opcode == "fence":
        return Action(orders=orders) if (orders := _FENCES.get(fence_order(instruction))) else None
    if opcode == "call":
        return _call(instruction, body, module, spaces)
    if (pointer := instruction.pointer) is None or pointer.type.space not in spaces:
        return None
    if not instruction.accessed_type.store_size:
        return None if instruction.accessed_type.sized else Action(refusal="instruction")
    is_atomic = bool(instruction.parts.ordering) and instruction.parts.scope not in _NARROW_SCOPES
    stored = instruction.operands[0] if opcode == "store" else None
    return Action((Touch(pointer, opcode != "load", instruction.accessed_type.store_size, is_atomic, stored),))


def is_compared_like_a_plain_load(load: Instruction) -> bool:
    """A volatile load from LDS is, so a change of its value would be found as a race."""
    parts = load.parts
    return is_plain_load(load) or (
        parts.understood and parts.operands[0].type.space == types.LDS and not parts.ordering
    )


def _call(call: Instruction, body: Body, module: Module, spaces: frozenset[int]) -> Action | None:
    if intrinsic := intrinsics.intrinsic_named(call.callee):
        return _intrinsic(call, intrinsic, body, spaces)
    if function := visible_function(module, call.callee):
        is_copied = any("byval" in one.attributes and one.type.space in spaces for one in call.operands)
        return (
            Action(callee=function) if matches_parameters(call, function) and not is_copied else Action(refusal="call")
        )
    code, declaration = call.parts.callee, module.functions.get(call.callee or "")
    if code is not None and code.kind == "assembly":
        is_harmless = all(
            one.kind in _HARMLESS_STATEMENTS and "exec" not in one.mnemonic + one.text and "cmpx" not in one.mnemonic
            for one in statements_of(code.name)
        )
        return None if is_harmless and "barrier" not in code.name else Action(refusal="assembly")
    if is_library_call(call, module):
        return None
    effect = effect_of_unseen_call(call, declaration)
    if effect.order == "barrier":
        # The first operand has the flags, of which bit 0 asks for fences on LDS. The scope could narrow those.
        is_fenced = len(call.operands) == 1 and (call.operands[0].integer or 0) & 1
        return Action(orders=_FENCED_BARRIER if is_fenced or _has_group_scope(call) else ("barrier",))
    return Action(refusal="call") if effect.order or effect.polls else None


def _has_group_scope(barrier: Instruction) -> bool:
    """clang numbers the scopes of the work-group, the device and all devices from 1."""
    flags, scope = [*(value.integer or 0 for value in barrier.operands), 0, 0][:2]
    return bool(flags & 1) and scope in (1, 2, 3)


def is_library_call(call: Instruction, module: Module) -> bool:
    """Does it call one of OpenCL's work-item functions, which are linked later?"""
    declaration = module.functions.get(call.callee or "")
    return call.callee in LIBRARY and declaration is not None and not declaration.is_definition


def _intrinsic(call: Instruction, intrinsic: intrinsics.Intrinsic, body: Body, spaces: frozenset[int]) -> Action | None:
    stem, operands = intrinsics.stem_of(call.callee), call.operands
    if form := copy_form(call.callee):
        size = operands[2].integer if form.lane_bytes is None and len(operands) > 4 else None
        if size is None or operands[-2].integer is None or operands[1].type.space != types.LDS:
            return Action(refusal="call")
        return Action((Touch(operands[1], True, direct_load_stride(size)),), is_copy=True)
    if intrinsic.synchronisation == "counter" or call.callee in (MARK, WAIT_FOR_MARKS):
        return Action(is_wait=True)
    if intrinsic.synchronisation != "none":
        if (halves := whole_barrier_at(body, call.index)) is None:
            return Action(refusal="call")
        return Action(orders=("barrier",)) if call is halves[0] else None
    if stem in (*intrinsics.MEMCPY, *intrinsics.MEMMOVE, *intrinsics.MEMSET):
        touches = [Touch(operands[1], False, operands[2]), Touch(operands[0], True, operands[2])]
        touches = [touch for touch in touches if touch.pointer.type.space in spaces]
        return Action(tuple(touches)) if touches else None
    if intrinsic.pointers == ("read",):
        return Action((Touch(operands[0], False, call.parts.type.store_size),))
    has_pointer = any(value.type.space in spaces for value in operands)
    return Action(refusal="call") if has_pointer and intrinsic.memory != "none" else None
