"""A function, reduced to the instructions that its LDS accesses depend on and made ready to run."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import msgspec

from ldslower.amdgpu.assembly import Statement, statements_of
from ldslower.amdgpu.copies import copy_form
from ldslower.amdgpu.intrinsics import intrinsic_named, is_library_barrier, stem_of
from ldslower.analysis.barriers import Order, effect_of_intrinsic, fence_order
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.instructions import intrinsic_of, is_pure, reads_constant_memory
from ldslower.ir import types
from ldslower.ir.instructions import ACCESSES, CALLS, Instruction
from ldslower.ir.parser import BINARY
from ldslower.ir.values import Value
from ldslower.simulate.arithmetic import Compute, operation
from ldslower.simulate.builtins import LIBRARY, is_builtin
from ldslower.simulate.lanes import Lanes
from ldslower.simulate.schedule import Schedule

Key = str | Value | None
"""How an operand is found: a local's name, or a constant. None stands for one that is not computed."""

FOLLOWED_SPACES = frozenset({types.LDS, types.PRIVATE, types.FLAT})
LANE_FENCES = ("llvm.amdgcn.wave.barrier", "llvm.amdgcn.sched.barrier", "llvm.amdgcn.sched.group.barrier")
_ACTING = ACCESSES | CALLS | {"alloca", "fence", "br", "switch", "ret"}
_MOST_FLOAT_STEPS = 3
_MOST_CONDITION_STEPS = 12


class PreparedInstruction(msgspec.Struct, frozen=True):
    """One instruction that is run."""

    instruction: Instruction
    keys: tuple[Key, ...]
    compute: Compute | None
    """None if it does more than compute a result from its operands."""
    is_used: bool
    leaves: str | None
    """The header of the outermost loop after which its result is still used."""
    is_traffic: bool = False
    """Does the step only count an access to global memory, among the wave's copies?"""
    order: Order | None = None
    """How a fence or an intrinsic orders accesses to LDS."""
    orders_global_memory: bool = False


@dataclass(frozen=True, slots=True)
class PreparedBlock:
    """The steps of one basic block."""

    phis: list[tuple[PreparedInstruction, dict[str, Key]]]
    """Each with its operand for every predecessor."""
    steps: list[PreparedInstruction]
    last: Instruction
    conditions: list[tuple[Instruction, Key]]
    """See `Visit.conditions`."""
    labels: list[str]
    """The targets of a `br` or a `switch` that has a choice, as it lists them. Empty for any other `last`."""
    keys: list[Key]
    """The operands of `last`."""


class Edge(NamedTuple):
    """The way from one block to another."""

    priority: tuple[int, int]
    """That of the target among the blocks that wait."""
    keys: list[Key]
    """The operands of the target's phis."""


def key_of(value: Value) -> Key:
    return value.name if value.kind == "local" else value


def _is_float(type: types.Type) -> bool:
    return (type.elements[0] if type.kind == "vector" else type).kind == "float"


def _is_vector_arithmetic(instruction: Instruction, result: Value | None) -> bool:
    """Floating-point arithmetic on vectors is the bulk of many kernels, and would only give noise. It is not run."""
    if result is None or result.type.kind != "vector" or not _is_float(result.type):
        return False
    return instruction.opcode in BINARY or bool((found := intrinsic_of(instruction)) and found.memory == "none")


def _assembly_of(instruction: Instruction) -> tuple[Statement, ...]:
    code = instruction.parts.callee
    return statements_of(code.name) if code is not None and code.kind == "assembly" else ()


def _only_reads(instruction: Instruction) -> bool:
    intrinsic = intrinsic_of(instruction)
    return intrinsic is not None and intrinsic.memory != "any"


def _is_traffic(instruction: Instruction) -> bool:
    """Might it count on `vmcnt`, without being a copy?"""
    if instruction.pointer is not None:
        return instruction.pointer.type.space not in (types.LDS, types.CONSTANT)
    name = stem_of(instruction.callee)
    return not copy_form(instruction.callee) and any(
        word in name for word in (".buffer.", ".global.", ".masked.", ".memcpy")
    )


class PreparedFunction:
    """Knows which instructions of a function must run. A block is prepared when it is first run."""

    def __init__(self, flow: ControlFlow) -> None:
        self.flow = flow
        self.schedule = Schedule(flow)
        self.is_optimised = "optnone" not in flow.body.function.attributes
        self.lds_instructions: list[Instruction] = []
        """The instructions that access memory through an LDS pointer. Flat accesses show only in a run."""
        self.constants: dict[Key, Lanes] = {}
        """Those that its calls have needed so far."""
        self._blocks: dict[str, PreparedBlock] = {}
        self._edges: dict[tuple[str, str], Edge] = {}
        self._inputs: dict[Instruction, tuple[Value | None, ...]] = {}
        self._regions: dict[str, set[str]] = {}
        self._used: set[Instruction] = set()
        self._leaves: dict[Instruction, str] = {}
        for name in flow.order:
            for instruction in flow.body.blocks[name].instructions:
                if instruction.opcode in _ACTING and (inputs := self._needs(instruction)) is not None:
                    self._inputs[instruction] = inputs
        self._effects = {found.block for found in self._inputs if found.opcode in CALLS}
        self._close(list(self._inputs))
        self._conditions: dict[Instruction, Value] = {}
        if any(found.opcode != "store" for found in self.lds_instructions):
            self._add_conditions()

    def _needs(self, instruction: Instruction) -> tuple[Value | None, ...] | None:
        """The operands of an instruction that must run for its effect; None if it need not."""
        opcode = instruction.opcode
        if opcode in CALLS:
            return self._call_needs(instruction)
        if opcode not in ACCESSES:
            return None if opcode == "alloca" else instruction.operands
        space = instruction.pointer.type.space if instruction.pointer else None
        if space == types.LDS:
            self.lds_instructions.append(instruction)
        if space not in FOLLOWED_SPACES or (opcode == "load" and space == types.PRIVATE):
            return None
        if opcode == "store" and not self._is_cheap(instruction.operands[0], _MOST_FLOAT_STEPS):
            return None, instruction.pointer
        return instruction.operands

    def _call_needs(self, call: Instruction) -> tuple[Value | None, ...] | None:
        intrinsic = intrinsic_named(self.flow.body.calls[call])
        if intrinsic is None:
            if any(statement.touches_lds for statement in _assembly_of(call)):
                self.lds_instructions.append(call)
            return call.inputs[: len(call.operands) + 1]
        if intrinsic.memory == "none":
            return None
        spaces = {value.type.space for value in call.operands}
        if types.LDS in spaces:
            self.lds_instructions.append(call)
        is_ordering = intrinsic.synchronisation != "none" or stem_of(call.callee) in LANE_FENCES
        return call.operands if is_ordering or spaces & FOLLOWED_SPACES else None

    def _add_conditions(self) -> None:
        """A `select` may drop what a work-item has read. Its condition is computed if that takes only a few steps."""
        for name in self.flow.order:
            for instruction in self.flow.body.blocks[name].instructions:
                is_choice = instruction.opcode == "select" or (
                    instruction.opcode in ("and", "or") and " i1 " in repr(instruction)
                )
                if not is_choice or not instruction.parts.understood:
                    continue
                for condition in instruction.operands[: 1 if instruction.opcode == "select" else 2]:
                    if (steps := self._steps_from_ids(condition)) is not None:
                        self._conditions[instruction] = condition
                        self._inputs |= {step: step.operands for step in steps if step not in self._inputs}
                        self._used.update(steps)
                        self._close(steps)
                        break

    def _steps_from_ids(self, value: Value) -> list[Instruction] | None:
        """The instructions that a value needs beyond those that run anyway; None if they load data or are many."""
        pending, steps = [value], dict[Instruction, None]()
        while pending:
            value = pending.pop()
            source = self.flow.body.definitions.get(value.name) if value.kind == "local" else None
            if source is None or source in steps:
                continue
            if source.opcode == "fcmp" or (source.opcode == "load" and not reads_constant_memory(source)):
                return None
            if source in self._used:
                continue
            intrinsic = intrinsic_of(source)
            is_id = source.callee in LIBRARY or (intrinsic is not None and intrinsic.result != "anything")
            if len(steps) >= _MOST_CONDITION_STEPS or not (
                is_id or source.opcode in ("phi", "load") or is_pure(source)
            ):
                return None
            steps[source] = None
            pending += source.operands
        return list(steps)

    @cached_property
    def _has_copies(self) -> bool:
        return any(
            copy_form(self.flow.body.calls.get(found)) or any(one.kind == "fill" for one in _assembly_of(found))
            for found in self.lds_instructions
        )

    def _is_cheap(self, value: Value, steps: int) -> bool:
        """Is a stored value worth computing? Long floating-point arithmetic is not, since it leads to no address."""
        source = self.flow.body.definitions.get(value.name) if value.kind == "local" else None
        if source is None or source.opcode == "load" or not _is_float(value.type):
            return True
        return steps > 0 and all(self._is_cheap(operand, steps - 1) for operand in source.operands)

    def _close(self, pending: list[Instruction]) -> None:
        """Adds every instruction whose result is needed, and notes which results are used after their loop."""
        definitions, around, loops = self.flow.body.definitions, self.schedule.around, self.schedule.loops
        while pending:
            user = pending.pop()
            for position, value in enumerate(self._inputs[user]):
                source = definitions.get(value.name) if value is not None and value.kind == "local" else None
                if source is None and value is not None and value.kind == "local" and value.name not in self.parameters:
                    # The module is damaged. Treating the undefined value as unknown would hide findings in silence.
                    raise KeyError(value.name)
                if source is None or source.block not in around or _is_vector_arithmetic(source, value):
                    continue
                self._used.add(source)
                # A phi takes its operand as the work-items leave the predecessor.
                place = user.parts.labels[position].name if user.opcode == "phi" else user.block
                for header in around[source.block]:
                    if header == self._leaves.get(source):
                        break
                    if place not in loops[header]:
                        self._leaves[source] = header
                        break
                if source not in self._inputs:
                    self._inputs[source] = source.operands if source.parts.understood else ()
                    pending.append(source)

    @cached_property
    def leaving(self) -> dict[str, list[str]]:
        """The results that are used after each loop, by its header."""
        leaving: dict[str, list[str]] = {header: [] for header in self.schedule.loops}
        for instruction, outermost in self._leaves.items():
            headers = self.schedule.around[instruction.block]
            for header in headers[headers.index(outermost) :]:
                leaving[header].append(instruction.name or "")
        return leaving

    @cached_property
    def _busy(self) -> set[str]:
        """The blocks that may access LDS."""
        calls = [call for call, name in self.flow.body.calls.items() if intrinsic_named(name) is None]
        flat = [found for found in self._inputs if found.pointer and found.pointer.type.space == types.FLAT]
        return {found.block for found in (*self.lds_instructions, *calls, *flat)}

    @cached_property
    def possible_writes(self) -> list[Instruction]:
        """The instructions that may write LDS, also through a flat pointer."""
        flat = [found for found in self._inputs if found.pointer and found.pointer.type.space == types.FLAT]
        intrinsics = [found for found in self._inputs if (row := intrinsic_of(found)) and "write" in row.pointers]
        flat += [found for found in intrinsics if found.operands[0].type.space == types.FLAT]
        return [found for found in (*self.lds_instructions, *flat) if found.opcode != "load" and not _only_reads(found)]

    @cached_property
    def idle_loops(self) -> set[str]:
        """The headers of the loops that neither access LDS nor synchronise, and that store nothing which we follow."""
        acting = {found.block for found in self._inputs if found.opcode in ("store", "fence")} | self._effects
        return {header for header, loop in self.schedule.loops.items() if loop.isdisjoint(self._busy | acting)}

    @cached_property
    def choosing_loops(self) -> set[str]:
        """The headers of the loops that hold an `if`, which may treat their last trip differently."""
        return {
            header
            for name, headers in self.schedule.around.items()
            for header in headers
            if len(successors := self.flow.successors[name]) > 1
            and all(successor in self.schedule.loops[headers[-1]] for successor in successors)
        }

    @cached_property
    def ahead(self) -> dict[str, int]:
        """For each block, the blocks that may access LDS from there on without going round a loop, as a set of bits."""
        order, busy = self.schedule.order, self._busy
        ahead = dict.fromkeys(order, 0)
        for index, name in reversed(list(enumerate(order))):
            later = (ahead[successor] for successor in self.flow.successors[name])
            ahead[name] = reduce(or_, later, (name in busy) << index)
        return ahead

    def chooses_effects(self, name: str) -> bool:
        """Does the branch that ends a block decide on any access to LDS or any barrier?"""
        return not (self._busy.isdisjoint(self._between(name)) and self._effects.isdisjoint(self._between(name)))

    def guards_a_barrier(self, name: str) -> bool:
        """Does the branch that ends a block decide on a barrier of this function?"""
        return not self._barriers.isdisjoint(self._between(name))

    def _between(self, name: str) -> set[str]:
        if name not in self._regions:
            self._regions[name] = self.flow.reachable(self.flow.successors[name], self.schedule.join[name])
        return self._regions[name]

    @cached_property
    def _barriers(self) -> set[str]:
        return {
            call.block
            for call, name in self.flow.body.calls.items()
            if is_library_barrier(name)
            or ((row := intrinsic_named(name)) and row.synchronisation in ("barrier", "wait"))
        }

    @cached_property
    def parameters(self) -> list[str]:
        return [parameter.name for parameter in self.flow.body.function.parameters]

    def block(self, name: str) -> PreparedBlock:
        if name not in self._blocks:
            instructions = self.flow.body.blocks[name].instructions
            kept = (found for found in instructions if found in self._inputs and found.parts.understood)
            steps = [self._step(found) for found in kept if found.opcode not in ("br", "switch", "ret")]
            phis = [
                (step, {label.name: key for label, key in zip(step.instruction.parts.labels, step.keys, strict=True)})
                for step in steps
                if step.instruction.opcode == "phi"
            ]
            steps = steps[len(phis) :]
            if self._has_copies:
                steps += [
                    PreparedInstruction(one, (), None, False, None, True) for one in filter(_is_traffic, instructions)
                ]
                steps.sort(key=lambda step: step.instruction.index)
            conditions = [(one, key_of(self._conditions[one])) for one in instructions if one in self._conditions]
            last = instructions[-1]
            chooses = len(self.flow.successors[name]) > 1 and last.opcode in ("br", "switch") and last.parts.understood
            labels = [label.name for label in last.parts.labels] if chooses else []
            self._blocks[name] = PreparedBlock(phis, steps, last, conditions, labels, list(map(key_of, last.operands)))
        return self._blocks[name]

    def edge(self, source: str, target: str) -> Edge:
        if (edge := self._edges.get((source, target))) is None:
            keys = [incoming.get(source) for _, incoming in self.block(target).phis]
            edge = self._edges[source, target] = Edge(self.schedule.priority(source, target), keys)
        return edge

    def _step(self, instruction: Instruction) -> PreparedInstruction:
        parts, compute, order, is_global = instruction.parts, None, None, False
        if instruction.opcode == "fence":
            order, is_global = fence_order(instruction), bool(fence_order(instruction, frozenset({"global"})))
        elif instruction.opcode in CALLS:
            intrinsic = intrinsic_named(instruction.callee)
            if intrinsic and intrinsic.synchronisation != "none":
                order = effect_of_intrinsic(self.flow.body, instruction, intrinsic).order
            is_computed = intrinsic and (intrinsic.is_pure or "derive" in intrinsic.pointers)
            if instruction.callee and is_computed and not is_builtin(instruction.callee):
                compute = operation(instruction.callee, parts.operands, parts.type)
        elif instruction.opcode not in _ACTING and instruction.opcode != "phi":
            compute = operation(instruction.opcode, parts.operands, parts.type, parts.flags, parts.indices)
        keys = tuple(value and key_of(value) for value in self._inputs[instruction])
        is_used, leaves = instruction in self._used, self._leaves.get(instruction)
        return PreparedInstruction(instruction, keys, compute, is_used, leaves, False, order, is_global)
