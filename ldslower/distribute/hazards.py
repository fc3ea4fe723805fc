"""Finds code after which a new barrier could hang the group, or pair up with the wrong barrier.

That the whole group reaches a place is not enough. A wave may get there only after another wave has gone past it: it
may spin on a flag, or be one barrier behind on purpose, or be between the halves of a split barrier.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ldslower.distribute.names import DYNAMIC_BASE, is_marker
from ldslower.flow.control import ControlFlow
from ldslower.flow.uniformity import Uniformity
from ldslower.ir.body import Bodies, Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.module import Module

BARRIER = "llvm.amdgcn.s.barrier"
_LIBRARY_BARRIERS = ("_Z7barrierj", "_Z18work_group_barrierj", "_Z18work_group_barrierj12memory_scope")
_OTHER_WAITS = ("llvm.amdgcn.s.barrier.", "llvm.amdgcn.ds.gws.", "llvm.amdgcn.s.cluster.barrier", "llvm.amdgcn.endpgm")
_MOST_CALL_DEPTH = 40


@dataclass(frozen=True)
class Effects:
    """What an instruction, or a whole function, does to synchronise."""

    has_barrier: bool = False
    polls: bool = False
    """Does it use the result of an atomic or volatile read?"""
    hazard: str = ""


def barrier_at(body: Body, index: int) -> tuple[Instruction, Instruction] | None:
    """The first and last instruction of the work-group barrier that instruction `index` is a part of."""
    instruction = body.instructions[index]
    if instruction.callee == BARRIER:
        return instruction, instruction
    first = index - (instruction.callee == f"{BARRIER}.wait")
    halves = body.instructions[max(first, 0) : first + 2]
    if [half.callee for half in halves] != [f"{BARRIER}.signal", f"{BARRIER}.wait"]:
        return None
    is_for_group = all([operand.integer for operand in half.operands] == [-1] for half in halves)
    return (halves[0], halves[1]) if is_for_group else None


class Hazards:
    def __init__(self, module: Module, bodies: Bodies) -> None:
        self._module = module
        self._bodies = bodies
        self._summaries: dict[Function, Effects] = {}
        self._depth = 0

    def by_block(self, uniformity: Uniformity) -> dict[str, tuple[int, str]]:
        """For each block that a hazard can precede, the index of the instruction after which it does, and why."""
        flow, found = uniformity.flow, {}
        for instruction, effects in self._within(uniformity):
            if effects.hazard and instruction.block not in found:
                found[instruction.block] = instruction.index, effects.hazard
                later = flow.reachable(flow.successors[instruction.block])
                found.update(dict.fromkeys(later, (-1, effects.hazard)))
        return found

    def _within(self, uniformity: Uniformity) -> Iterator[tuple[Instruction, Effects]]:
        """The instructions of a function that synchronise, each judged in its place."""
        flow = uniformity.flow
        for name in flow.order:
            divergent = name in uniformity.divergent_blocks
            for instruction in flow.body.blocks[name].instructions:
                effects = self._effects(flow.body, instruction)
                if divergent and effects.has_barrier:
                    effects = Effects(True, effects.polls, "a barrier that only some work-items may reach")
                elif divergent and effects.polls and flow.loop_depth[name]:
                    effects = Effects(False, True, "a loop that may wait for other work-items")
                if effects != Effects():
                    yield instruction, effects

    def of(self, function: Function) -> Effects:
        """What a call does, whatever its arguments."""
        if function not in self._summaries:
            self._summaries[function] = Effects(True, True, f"a recursive or deeply nested call to @{function.name}")
            if self._depth < _MOST_CALL_DEPTH:
                self._depth += 1
                uniformity = Uniformity(ControlFlow(self._bodies[function]), ())
                found = [effects for _, effects in self._within(uniformity)]
                self._depth -= 1
                self._summaries[function] = Effects(
                    any(effects.has_barrier for effects in found),
                    any(effects.polls for effects in found),
                    next((effects.hazard for effects in found if effects.hazard), ""),
                )
        return self._summaries[function]

    def _effects(self, body: Body, instruction: Instruction) -> Effects:
        is_used = instruction.name is not None
        if instruction.opcode in ("load", "atomicrmw", "cmpxchg"):
            special = instruction.opcode != "load" or instruction.parts.flags or not instruction.parts.understood
            return Effects(polls=bool(special and body.users(instruction.name or "")))
        if instruction.opcode not in CALLS:
            return Effects()
        name = instruction.callee or ""
        if name in _LIBRARY_BARRIERS or barrier_at(body, instruction.index):
            return Effects(has_barrier=True)
        if name.startswith(_OTHER_WAITS):
            return Effects(True, True, f"a call to @{name}")
        if name.startswith(("llvm.", "ldslower.lifetime.", DYNAMIC_BASE)) or is_marker(name):
            reads = any(word in name for word in ("atomic", "buffer.load", ".ds.append", ".ds.consume", ".ds.ordered"))
            return Effects(polls=is_used and reads)
        callee = self._module.functions.get(name)
        if callee is not None and callee.is_definition and callee.linkage not in ("weak", "linkonce"):
            return self.of(callee)
        attributes = {**(callee.attributes if callee else {}), **instruction.call_attributes}
        is_quiet = "nosync" in attributes or "readnone" in attributes or attributes.get("memory") == "(none)"
        if is_quiet and "willreturn" in attributes:
            return Effects(polls=is_used and attributes.get("memory") != "(none)" and "readnone" not in attributes)
        what = f"a call to @{name}" if name else "an indirect call or inline assembly"
        return Effects(True, True, f"{what}, which may wait for other work-items")
