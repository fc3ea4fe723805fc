"""Proves that the integers made from a variable's addresses can never become a pointer again.

The *weight* of an integer is how many times it holds the variable's own address. One of weight 0, such as the distance
between two of its pointers, tells nothing about where it lies, and may go anywhere. Any other may only be compared,
or combined into another integer whose weight is known. That is how the optimiser counts the trips of a pointer loop.
"""

from collections.abc import Collection

from ldslower.amdgpu import intrinsics
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.pointers import Use, Web
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value, base_and_offset


def are_only_differences(flow: ControlFlow, web: Web, variables: Collection[str]) -> bool:
    """Are the variables' addresses, as integers, only compared and subtracted? `web` has the pointers into them."""
    weights: dict[str | None, int] = {}

    def weight_of(value: Value) -> int:
        return weights.get(value.name, 0) if value.kind == "local" else int(is_constant_address(value, variables))

    converting = {use.instruction for use in web.uses if is_conversion(use)}
    reachable = [one for name in flow.order for one in flow.body.blocks[name].instructions]
    # In reverse postorder each operand comes before its use. The operands of phis need not, so phis go last.
    for instruction in sorted(reachable, key=lambda one: one.opcode == "phi"):
        own = [weight_of(value) for value in instruction.inputs]
        if instruction in converting:
            weights[instruction.name] = 1
        elif any(own) and instruction.opcode != "icmp":
            if (weight := _combined(instruction, own)) is None:
                return False
            weights[instruction.name] = weight
    return True


def is_conversion(use: Use) -> bool:
    """Is it a `ptrtoint` instruction whose operand is a plain pointer, rather than a constant such as an `inttoptr`?"""
    return use.instruction.opcode == "ptrtoint" and base_and_offset(use.value)[0].kind != "expression"


def is_constant_address(value: Value, variables: Collection[str]) -> bool:
    """Is it a constant pointer into one of these variables, as an integer?"""
    if value.kind != "expression" or value.name != "ptrtoint":
        return False
    base = base_and_offset(value.operands[0])[0]
    return base.kind == "global" and base.name in variables


def _combined(instruction: Instruction, weights: list[int]) -> int | None:
    opcode = instruction.opcode if instruction.parts.understood else ""
    if opcode in ("add", "trunc"):
        return sum(weights)
    if opcode == "sub":
        return weights[0] - weights[1]
    if opcode == "xor" and instruction.operands[1].integer == -1:
        return -weights[0]
    is_choice = opcode == "call" and intrinsics.stem_of(instruction.callee) in intrinsics.EXTREMES
    return weights[0] if is_choice and weights[0] == weights[1] else None
