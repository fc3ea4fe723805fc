"""Predicts which allocas llc turns into vector registers, which are better than LDS.

The limits are those of LLVM 22's AMDGPUPromoteAlloca pass.
"""

from collections.abc import Mapping

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.target import Shape
from ldslower.analysis.pointers import Use, Web
from ldslower.ir.entities import Function
from ldslower.ir.types import Type
from ldslower.ir.values import index_steps

_MOST_REGISTERS = 32
_SHARE_OF_REGISTERS = 4
_PRESERVED_ACROSS_CALLS = 32
_REGISTER_BYTES = 4


def _setting(attributes: Mapping[str, str], name: str, default: int) -> int:
    text = attributes.get(f"amdgpu-promote-alloca-to-vector-{name}", "")
    return int(text) if text.isdecimal() else default


def register_budget(function: Function, shape: Shape) -> int:
    """The bytes of allocas that one work-item may keep in registers."""
    total, granule, addressable = shape.registers
    registers = min(total // shape.least_waves // granule * granule, addressable)
    if not function.is_kernel and "alwaysinline" not in function.attributes:
        registers = min(registers, _PRESERVED_ACROSS_CALLS)
    return registers * _REGISTER_BYTES // max(_setting(function.attributes, "vgpr-ratio", _SHARE_OF_REGISTERS), 1)


def can_be_vector(function: Function, type: Type, name: str, web: Web) -> bool:
    element = type
    while element.kind == "array":
        element = element.elements[0]
    element = element.elements[0] if element.kind == "vector" else element
    most_bytes = _setting(function.attributes, "max-regs", _MOST_REGISTERS) * _REGISTER_BYTES
    if type.kind not in ("array", "vector") or element.bits != element.size * 8 or not element.bits:
        return False
    if not 2 * element.size <= type.size <= most_bytes:
        return False
    transfers = [use.instruction for use in web.uses if use.instruction.callee and use.role in ("read", "write")]
    if not all(map(web.is_closed, transfers)):
        return False
    indices: dict[str, frozenset[str]] = {name: frozenset()}
    return all(_suits_a_vector(use, type, element, indices) for use in web.uses)


def _suits_a_vector(use: Use, type: Type, element: Type, indices: dict[str, frozenset[str]]) -> bool:
    """`indices` gathers, for each pointer, the run-time indices that it was computed with."""
    instruction, known = use.instruction, indices.get(use.value.name)
    if known is None or use.is_volatile:
        return False
    if instruction.opcode == "getelementptr":
        offset, variable = index_steps(instruction.parts.type, instruction.operands[1:])
        known |= {index.spelling for index, _ in variable}
        indices[instruction.name or ""] = known
        steps = [offset, *(stride for _, stride in variable)]
        is_scalar = all(operand.type.kind != "vector" for operand in instruction.operands)
        return is_scalar and len(known) <= 1 and all(step % element.size == 0 for step in steps)
    if use.value is instruction.pointer:
        # No other work-item can see private memory, so llc first makes plain loads and stores of the atomics.
        accessed = instruction.accessed_type
        if not accessed.bits:
            return False
        if accessed.kind == "vector":
            return accessed.bits % element.bits == 0
        return accessed.bits == element.bits or accessed.store_size == type.size
    stem = intrinsics.stem_of(instruction.callee)
    if stem in intrinsics.MEMSET:
        return use.value.name == next(iter(indices)) and instruction.operands[2].integer == type.size
    if stem in intrinsics.MEMCPY + intrinsics.MEMMOVE:
        length = instruction.operands[2].integer
        return length is not None and length % element.size == 0 and not known
    return use.role in ("marker", "note")
