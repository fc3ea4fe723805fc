"""Which values are the same for all work-items of a group (or all lanes of a wave), and which blocks they all reach.

Anything unknown is divergent. Whatever is computed between a divergent branch and its join is divergent, and so are
the phis at the join. Values are looked at only when a branch or a question depends on them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Literal

from ldslower.flow.control import EXIT, ControlFlow
from ldslower.ir import types
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import words
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS, LISTS
from ldslower.ir.values import Value

Scope = Literal["group", "wave"]

_PURE_OPCODES = BINARY | CASTS | COMPARISONS | LISTS | {"getelementptr", "extractvalue", "insertvalue"}
_PURE_INTRINSICS = words(
    "abs smin smax umin umax ctpop ctlz cttz bswap bitreverse fshl fshr expect uadd usub sadd ssub umul smul "
    "fabs fma fmuladd minnum maxnum floor ceil sqrt stepvector ptrmask vector"
)
_SAME_FOR_THE_GROUP = (
    "llvm.amdgcn.workgroup.id.",
    "llvm.amdgcn.dispatch.",
    "llvm.amdgcn.implicitarg.ptr",
    "llvm.amdgcn.kernarg.segment.ptr",
    "llvm.amdgcn.wavefrontsize",
    "llvm.amdgcn.groupstaticsize",
    "llvm.amdgcn.lds.kernel.id",
)
_SAME_FOR_THE_WAVE = ("llvm.amdgcn.readfirstlane", "llvm.amdgcn.ballot")


def is_pure(instruction: Instruction) -> bool:
    """Does its result depend on its operands and on the launch alone?"""
    if instruction.opcode in _PURE_OPCODES:
        return instruction.parts.understood
    callee = instruction.callee or ""
    return callee.startswith(_SAME_FOR_THE_GROUP) or (
        callee.startswith("llvm.") and callee.split(".")[1] in _PURE_INTRINSICS
    )


def is_plain_load(instruction: Instruction) -> bool:
    return instruction.opcode == "load" and instruction.pointer is not None and not instruction.parts.flags


def reads_constant_memory(instruction: Instruction) -> bool:
    return is_plain_load(instruction) and instruction.operands[0].type.space == types.CONSTANT


class Uniformity:
    def __init__(
        self,
        flow: ControlFlow,
        uniform_parameters: Collection[str],
        scope: Scope = "group",
        trust_loads: bool = False,
        keeps_uniformity: Callable[[str], bool] = lambda callee: False,
    ) -> None:
        """It is taken that all work-items of the scope enter the function together.

        With `trust_loads`, a plain load from a uniform address in global memory or LDS is uniform. That holds in a
        race-free program whose work-items synchronise by barriers alone: a write between two of the loads would race.
        `keeps_uniformity` tells whether a function's result is uniform when all its arguments are.
        """
        self.flow = flow
        self._uniform_parameters = uniform_parameters
        self._scope = scope
        self._trust_loads = trust_loads
        self._keeps_uniformity = keeps_uniformity
        self._explored: set[str] = set()
        self._divergent: set[str] = set()
        self._dependents: dict[str, list[Instruction]] = defaultdict(list)
        self._joins: set[str] = set()
        self.divergent_blocks: set[str] = set()
        """Blocks that some work-items may run without the others."""
        self.divergent_branches: set[str] = set()
        """Blocks that end in a branch that may part the work-items."""
        for name in flow.order:
            if len(flow.successors[name]) > 1 and name not in self.divergent_blocks:
                self._explore(flow.body.blocks[name].instructions[-1])

    def is_uniform(self, value: Value) -> bool:
        if value.kind != "local":
            return True
        definition = self.flow.body.definitions.get(value.name)
        if definition is None:
            return value.name in self._uniform_parameters
        if value.name not in self._explored:
            self._explored.add(value.name)
            self._explore(definition)
        return value.name not in self._divergent

    def is_reached_by_all(self, instruction: Instruction) -> bool:
        return instruction.block in self.flow.successors and instruction.block not in self.divergent_blocks

    def _deciding_operands(self, instruction: Instruction) -> tuple[Value, ...] | None:
        """The operands whose uniformity makes the instruction uniform; None if nothing does."""
        if instruction.block in self.divergent_blocks or not instruction.parts.understood:
            return None
        if instruction.opcode == "phi":
            return None if instruction.block in self._joins else instruction.operands
        if instruction.opcode in ("br", "switch") or is_pure(instruction) or reads_constant_memory(instruction):
            return instruction.operands
        if is_plain_load(instruction):
            shared = instruction.operands[0].type.space in (types.GLOBAL, types.LDS)
            return instruction.operands if shared and self._trust_loads else None
        callee = instruction.callee or ""
        if self._scope == "wave" and callee.startswith(_SAME_FOR_THE_WAVE):
            return ()
        is_passed_on = callee.startswith("llvm.amdgcn.readfirstlane") or self._keeps_uniformity(callee)
        return instruction.operands if is_passed_on else None

    def _explore(self, start: Instruction) -> None:
        definitions, pending, seeds = self.flow.body.definitions, [start], []
        while pending:
            instruction = pending.pop()
            operands = self._deciding_operands(instruction)
            names = [value.name for value in operands or () if value.kind == "local"]
            if operands is None or any(
                name in self._divergent or not (name in definitions or name in self._uniform_parameters)
                for name in names
            ):
                seeds.append(instruction)
                continue
            for name in names:
                self._dependents[name].append(instruction)
                if name in definitions and name not in self._explored:
                    self._explored.add(name)
                    pending.append(definitions[name])
        self._spread(seeds)

    def _spread(self, pending: list[Instruction]) -> None:
        blocks = self.flow.body.blocks
        while pending:
            instruction = pending.pop()
            if instruction.name is not None and instruction.name not in self._divergent:
                self._divergent.add(instruction.name)
                pending += self._dependents[instruction.name]
            block = instruction.block
            is_branch = instruction is blocks[block].instructions[-1] and len(self.flow.successors.get(block, ())) > 1
            if not is_branch or block in self.divergent_branches or block in self.divergent_blocks:
                continue
            self.divergent_branches.add(block)
            region, join = self.flow.region(block) - self.divergent_blocks, self.flow.join[block]
            self.divergent_blocks |= region
            affected = [other for name in region for other in blocks[name].instructions]
            if join != EXIT:
                self._joins.add(join)
                affected += [other for other in blocks[join].instructions if other.opcode == "phi"]
            pending += [other for other in affected if other.name in self._explored]
