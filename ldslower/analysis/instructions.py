"""What one instruction does, whatever stands around it."""

from ldslower.amdgpu.intrinsics import Intrinsic, intrinsic_named
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS, LISTS
from ldslower.ir.values import Value

_PURE_OPCODES = BINARY | CASTS | COMPARISONS | LISTS | {"getelementptr", "extractvalue", "insertvalue"}


def intrinsic_of(instruction: Instruction) -> Intrinsic | None:
    return intrinsic_named(instruction.callee)


def is_pure(instruction: Instruction) -> bool:
    """Does its result depend on its operands and on the launch alone?"""
    if instruction.opcode in _PURE_OPCODES:
        return instruction.parts.understood
    intrinsic = intrinsic_of(instruction)
    return intrinsic is not None and intrinsic.is_pure


def is_plain_load(instruction: Instruction) -> bool:
    """Is it a load that is neither atomic nor volatile?"""
    return instruction.opcode == "load" and instruction.pointer is not None and not instruction.parts.flags


def is_plain_intrinsic_read(instruction: Instruction) -> bool:
    """Is it a buffer or image load that is neither volatile nor told to bypass a cache?"""
    intrinsic = intrinsic_of(instruction)
    if intrinsic is None or not intrinsic.has_cache_policy:
        return False
    return [policy.integer for policy in instruction.operands[-1:]] == [0]


def reads_constant_memory(instruction: Instruction) -> bool:
    return is_plain_load(instruction) and instruction.operands[0].type.space == types.CONSTANT


def is_volatile(instruction: Instruction) -> bool:
    if instruction.opcode not in CALLS:
        return instruction.is_volatile
    intrinsic = intrinsic_of(instruction)
    position = intrinsic.volatile_operand if intrinsic else None
    return position is not None and [flag.integer for flag in instruction.operands[position:]] != [0]


def is_quiet(instruction: Instruction) -> bool:
    """Does it neither synchronise, nor write memory, nor read any that can be written?"""
    if intrinsic := intrinsic_of(instruction):
        is_inert = intrinsic.memory == "none" and intrinsic.synchronisation == "none"
        # A lifetime marker changes what its bytes hold.
        return is_inert and not intrinsic.aborts and not is_lifetime_marker(instruction)
    return instruction.opcode in ("alloca", "phi") or is_pure(instruction) or reads_constant_memory(instruction)


def filled_address(instruction: Instruction) -> Value | None:
    """Where a direct-to-LDS load puts its data; None for any other instruction."""
    intrinsic = intrinsic_of(instruction)
    if intrinsic is None or not intrinsic.fills_lds:
        return None
    return next((value for value in instruction.operands if value.type.space == types.LDS), None)


def has_direct_loads(function: Function) -> bool:
    return any(intrinsic.fills_lds for intrinsic in filter(None, map(intrinsic_named, function.called_names)))


def matches_parameters(call: Instruction, callee: Function) -> bool:
    """With opaque pointers a call may have any arguments, whatever its callee takes."""
    return [value.type for value in call.operands] == [value.type for value in callee.parameters]


def is_lifetime_marker(instruction: Instruction) -> bool:
    intrinsic = intrinsic_of(instruction)
    return intrinsic is not None and "marker" in intrinsic.pointers
