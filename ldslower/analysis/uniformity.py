"""Which values are the same for all work-items of a group (or all lanes of a wave), and which blocks they all reach.

Anything unknown is divergent. Whatever is computed between a divergent branch and its join is divergent, and so are
the phis at the join. Values are looked at only when a branch or a question depends on them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Literal

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.launch import Launch
from ldslower.analysis.control import EXIT, ControlFlow
from ldslower.analysis.facts import Facts
from ldslower.analysis.instructions import (
    intrinsic_of,
    is_plain_load,
    is_pure,
    matches_parameters,
    reads_constant_memory,
)
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value

Scope = Literal["group", "wave"]


class Uniformity:
    """Answers for one function, which all work-items of the scope are taken to enter together.

    An answer of "uniform" or "reached by all" is certain. `Analyses.uniformity` makes one.
    """

    def __init__(
        self,
        flow: ControlFlow,
        facts: Facts,
        keeps_uniformity: Callable[[str | None], bool],
        uniform_parameters: Collection[str],
        trusts_loads: bool,
        wave_of: Launch | None,
    ) -> None:
        self.flow = flow
        self.trusts_loads = trusts_loads
        self._facts = facts
        self._keeps_uniformity = keeps_uniformity
        self._uniform_parameters = uniform_parameters
        self._wave_of = wave_of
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

    def uniform_parameters_of(self, callee: Function, call: Instruction) -> frozenset[str]:
        """The parameters that a call makes uniform. A pointer must also name the same memory for all."""
        if not matches_parameters(call, callee):
            return frozenset()
        return frozenset(
            parameter.name
            for parameter, argument in zip(callee.parameters, call.operands, strict=True)
            if "byval" not in parameter.attributes and self.is_uniform(argument)
            if argument.type.kind != "pointer" or self._facts.is_shared(argument)
        )

    def _deciding_operands(self, instruction: Instruction) -> tuple[Value, ...] | None:
        """The operands whose uniformity makes the instruction uniform; None if nothing does."""
        if instruction.block in self.divergent_blocks or not instruction.parts.understood:
            return None
        operands = instruction.operands
        if instruction.opcode == "phi":
            return None if instruction.block in self._joins else operands
        if self._wave_of and self._numbers_the_wave(instruction, self._wave_of):
            return ()
        if instruction.opcode in ("br", "switch") or is_pure(instruction) or reads_constant_memory(instruction):
            return operands
        if is_plain_load(instruction) or (intrinsics.stem_of(instruction.callee) in intrinsics.GATHER and operands):
            return operands if self.trusts_loads and self._facts.is_shared(operands[0]) else None
        intrinsic = intrinsic_of(instruction)
        if intrinsic is None:
            return operands if self._keeps_uniformity(instruction.callee) else None
        if self._wave_of and intrinsic.result in ("first lane", "wave"):
            return ()
        return operands if intrinsic.result == "first lane" else None

    def _numbers_the_wave(self, instruction: Instruction, launch: Launch) -> bool:
        """Is it a work-item's id, without the part that tells the lanes of a wave apart?"""
        wave, sizes = launch.wave, launch.sizes
        if wave is None or sizes is None:
            return False
        if sizes[1:] != (1, 1) and (sizes[0] % wave or not launch.has_whole_groups):
            return False
        if instruction.opcode not in ("lshr", "udiv", "and"):
            return instruction.callee in intrinsics.WORK_ITEM_IDS[1:]
        source, number = self._facts.operation(instruction.operands[0]), self._facts.constant(instruction.operands[1])
        if source.opcode in ("zext", "sext"):
            source = self._facts.operation(source.operands[0])
        if source.callee != intrinsics.WORK_ITEM_IDS[0] or number is None:
            return False
        return number >= wave.bit_length() - 1 if instruction.opcode == "lshr" else number % wave == 0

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
