"""A function, reduced to the instructions that act on LDS and to the values and branches that they depend on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ldslower.analysis.control import EXIT, ControlFlow
from ldslower.analysis.instructions import intrinsic_of
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value
from ldslower.simulate.proof.facts import width_of
from ldslower.simulate.proof.operations import Compute
from ldslower.simulate.proof.steps import Action
from ldslower.simulate.schedule import Schedule


@dataclass(frozen=True)
class Block:
    """What is left of a basic block."""

    phis: list[Instruction]
    steps: list[Instruction]
    last: Instruction
    shortcut: str | None
    """Where to go instead of branching, if nothing that matters lies before that block."""


class Slice:
    """`actions` has the instructions that must be followed. The rest of `all_actions` are calls that only compute."""

    def __init__(
        self,
        flow: ControlFlow,
        schedule: Schedule,
        actions: dict[Instruction, Action],
        all_actions: dict[Instruction, Action],
        needs_result: bool,
    ) -> None:
        self.flow = flow
        self.schedule = schedule
        self.actions = all_actions
        self.acting = actions.keys()
        self.needed: set[Instruction] = set()
        """The instructions whose results are used."""
        self.widths = {one.name: width_of(one.type) for one in flow.body.function.parameters}
        self.computes: dict[Instruction, Compute] = {}
        """The pure operations that walks have prepared so far."""
        self._inputs: dict[Instruction, list[Value]] = {}
        self._with_phis: set[str] = set()
        self._blocks: dict[str, Block] = {}
        ends = [flow.terminator(name) for name in flow.order]
        self._keep([*actions, *(last for last in ends if needs_result and last.opcode == "ret")])
        self._keep_branches([last for last in reversed(ends) if len(flow.successors[last.block]) > 1])

    def _keep(self, pending: list[Instruction]) -> None:
        definitions = self.flow.body.definitions
        while pending:
            instruction = pending.pop()
            inputs = self._inputs[instruction] = self._inputs_of(instruction)
            if instruction.opcode == "phi":
                self._with_phis.add(instruction.block)
            for value in inputs:
                source = definitions.get(value.name) if value.kind == "local" else None
                if source is not None and source not in self.needed and source.block in self.flow.successors:
                    self.needed.add(source)
                    self.widths[value.name] = width_of(value.type)
                    pending.append(source)

    def _inputs_of(self, instruction: Instruction) -> list[Value]:
        action = self.actions.get(instruction)
        if not instruction.parts.understood or instruction.opcode == "alloca" or (action and action.refusal):
            return []
        if action and action.callee:
            return [value for value in instruction.operands if width_of(value.type)]
        if instruction.opcode == "call" and not action:
            intrinsic = intrinsic_of(instruction)
            return [] if intrinsic and intrinsic.result in ("anything", "wave") else list(instruction.operands)
        return action.inputs if action else list(instruction.operands)

    def _keep_branches(self, branches: list[Instruction]) -> None:
        """A branch matters if something that is kept lies before its join, or a phi that is kept at it."""
        while True:
            busy, others = {instruction.block for instruction in self._inputs}, []
            for branch in branches:
                join = self.schedule.join[branch.block]
                if join in self._with_phis or self._reaches(self.flow.successors[branch.block], busy, join):
                    self._keep([branch])
                else:
                    others.append(branch)
            if len(others) == len(branches):
                return
            branches = others

    def _reaches(self, starts: Iterable[str], goals: set[str], stop: str) -> bool:
        pending, seen = list(starts), {stop}
        while pending:
            if (name := pending.pop()) not in seen:
                if name in goals:
                    return True
                seen.add(name)
                pending += self.flow.successors[name]
        return False

    def block(self, name: str) -> Block:
        if name not in self._blocks:
            *instructions, last = self.flow.body.blocks[name].instructions
            kept = [one for one in instructions if one in self._inputs]
            phis = [one for one in kept if one.opcode == "phi"]
            is_skipped = len(self.flow.successors[name]) > 1 and last not in self._inputs
            steps = kept[len(phis) :] + [last] * (last in self.actions)
            self._blocks[name] = Block(phis, steps, last, self.schedule.join[name] if is_skipped else None)
        return self._blocks[name]

    def inputs(self, instruction: Instruction) -> list[Value]:
        return self._inputs.get(instruction, [])

    @cached_property
    def live(self) -> dict[str, set[str]]:
        """The locals that are still needed after the phis of each block."""
        live: dict[str, set[str]] = {name: set() for name in (*self.flow.order, EXIT)}
        definitions = self.flow.body.definitions
        for user, inputs in self._inputs.items():
            for position, value in enumerate(inputs):
                if value.kind != "local":
                    continue
                source = definitions.get(value.name)
                pending = [user.parts.labels[position].name if user.opcode == "phi" else user.block]
                while pending:
                    name = pending.pop()
                    if name in live and value.name not in live[name] and (source is None or source.block != name):
                        live[name].add(value.name)
                        pending += self.flow.predecessors[name]
        return live

    @cached_property
    def ahead(self) -> set[str]:
        """The blocks from which an action can be reached."""
        pending, ahead = [instruction.block for instruction in self.acting], set[str]()
        while pending:
            if (name := pending.pop()) not in ahead:
                ahead.add(name)
                pending += self.flow.predecessors[name]
        return ahead

    @cached_property
    def frozen(self) -> set[Instruction]:
        """The instructions whose poison may come to a `freeze`, here or in another function."""
        pending = [one for one in self._inputs if one.opcode in ("freeze", "ret") or one.opcode == "call"]
        pending = [one for one in pending if one.opcode != "call" or one in self.actions]
        found = set[Instruction]()
        while pending:
            if (instruction := pending.pop()) not in found:
                found.add(instruction)
                names = (value.name for value in self.inputs(instruction) if value.kind == "local")
                pending += filter(None, map(self.flow.body.definitions.get, names))
        return found

    @cached_property
    def side_entry(self) -> Instruction | None:
        """A branch into the middle of a loop, if there is one. `Schedule` is exact only without."""
        for header, loop in self.schedule.loops.items():
            for name in sorted(loop - {header}):
                if outside := [source for source in self.flow.predecessors[name] if source not in loop]:
                    return self.flow.terminator(outside[0])
        return None
