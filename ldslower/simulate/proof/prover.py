"""The way into the prover.

prover = Prover(simulator)
doubt = prover.doubt(kernel, launch, group)     # None if the kernel is proved at that launch
"""

import re
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.amdgpu.target import features_of
from ldslower.analysis.synchronisation import Synchronisation
from ldslower.ir import types
from ldslower.ir.entities import Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value
from ldslower.simulate.launch import Group, Launch
from ldslower.simulate.proof.doubts import Budget, UndecidedError
from ldslower.simulate.proof.facts import Fact
from ldslower.simulate.proof.slices import Slice
from ldslower.simulate.proof.steps import Action, action_of, is_compared_like_a_plain_load
from ldslower.simulate.proof.surroundings import Surroundings
from ldslower.simulate.proof.walk import Patience, Walk
from ldslower.simulate.simulator import Simulator

MOST_WORK = 60_000
"""For all attempts at one launch together."""

_ATTEMPTS = Patience(10, 0, 600, 1), Patience(300, 12, 3000, 2), Patience(300, 33, 20_000, 6)
_LARGE_GRID = 1 << 20, 1 << 20, 1 << 20
_OLD_CODE_OBJECT = re.compile(r'!"amd(?:hsa|gpu)_code_object_version"\s*,\s*i32\s+[1-4]00\b')
_MAKES_POINTER = re.compile(r"addrspacecast|inttoptr")

Spaces = frozenset[int]


class Prover:
    """Serves one module."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._module = simulator.module
        self._synchronisation = Synchronisation(simulator.analyses)
        self._actions: dict[tuple[Function, Spaces], dict[Instruction, Action]] = {}
        self._slices: dict[tuple[Function, Spaces, bool], Slice] = {}
        self._exposing: dict[Function | Variable, bool] = {}
        self._constants: dict[int, dict[Value, Fact]] = {}
        self._polling: dict[Function, bool] = {}
        self._acting: dict[tuple[Function, Spaces], bool] = {}

    def doubt(self, kernel: Function, launch: Launch, group: Group) -> UndecidedError | None:
        """What keeps the kernel from being proved. `group` must not be a guess."""
        doubt = self._doubt(kernel, launch, group)
        machine = self._simulator.machine
        attributes = kernel.attributes
        is_stated = attributes.get("target-cpu") or features_of(machine, attributes).get("wavefrontsize64")
        may_be_narrow = machine.is_guess and not is_stated
        if not doubt and may_be_narrow and (narrow := self._doubt(kernel, launch, replace(group, wave=32))):
            return UndecidedError("processor", *narrow.sites)
        return doubt

    def _doubt(self, kernel: Function, launch: Launch, group: Group) -> UndecidedError | None:
        is_exposed = any(map(self._exposes_lds, self._simulator.reached_by(kernel)))
        spaces = frozenset({types.LDS, types.FLAT} if is_exposed else {types.LDS})
        if group.waves == 1 and not self._may_copy(kernel, spaces):
            return None
        budget, polls = Budget(MOST_WORK), any(map(self._polls, self._simulator.functions_of(kernel)))
        known = self._has_launch_fields, polls, self._constants.setdefault(group.count, {})
        world = Surroundings(self._module, kernel, launch, group, *known)
        doubt = self._attempts(kernel, spaces, world, budget)
        if doubt and world.is_ragged and doubt.cause in ("overlap", "address", "bounds", "barrier"):
            # This proof, for a grid of whole groups, only chooses the words. The user can promise such groups.
            whole = Surroundings(self._module, kernel, replace(launch, grid=_LARGE_GRID), group, *known)
            if not self._attempts(kernel, spaces, whole, budget):
                return UndecidedError("ragged", *doubt.sites)
        return doubt

    def _attempts(self, kernel: Function, spaces: Spaces, world: Surroundings, budget: Budget) -> UndecidedError | None:
        """Most loops need little patience, so more is tried only if a loop was widened before the proof failed."""
        doubt = None
        for patience in _ATTEMPTS:
            walk = Walk(world, partial(self._slice, spaces), patience, budget)
            try:
                with np.errstate(all="ignore"):
                    walk.run(kernel)
            except UndecidedError as error:
                # A pair of accesses says more than the bound on work does.
                doubt = doubt if doubt and error.cause == "work" else error.with_traceback(None)
                if not walk.has_widened or error.cause in ("work", "call", "assembly", "instruction"):
                    break
            else:
                return None
        return doubt

    @cached_property
    def _has_launch_fields(self) -> bool:
        return not _OLD_CODE_OBJECT.search(self._module.text)

    def _polls(self, function: Function) -> bool:
        if function not in self._polling:
            self._polling[function] = any(
                effect.polls and not (one.opcode == "load" and is_compared_like_a_plain_load(one))
                for one, effect in self._synchronisation.effects(function).items()
            )
        return self._polling[function]

    def _may_copy(self, kernel: Function, spaces: Spaces) -> bool:
        """One wave cannot race, but it can fail to wait for a copy, which may also be in code that is not seen."""
        functions = self._simulator.functions_of(kernel)
        return any(
            one.refusal or one.is_copy for function in functions for one in self._actions_of(function, spaces).values()
        )

    def _exposes_lds(self, entity: Function | Variable) -> bool:
        """May it make a flat pointer into LDS? If nothing that a kernel reaches does, flat accesses are not to LDS."""
        if entity not in self._exposing:
            text, found = self._module.text, False
            if isinstance(entity, Function) and not entity.is_definition and not intrinsic_named(entity.name):
                found = any(parameter.type.space == types.LDS for parameter in entity.parameters)
            elif _MAKES_POINTER.search(text, entity.start, entity.end):
                if isinstance(entity, Variable):
                    found = entity.tail.initializer is None or _has_exposing_cast([entity.tail.initializer])
                elif entity.is_definition:
                    instructions = self._simulator.analyses.bodies[entity].instructions
                    found = any(
                        _exposes(one) for one in instructions if _MAKES_POINTER.search(text, one.start, one.end)
                    )
            self._exposing[entity] = found
        return self._exposing[entity]

    def _actions_of(self, function: Function, spaces: Spaces) -> dict[Instruction, Action]:
        if (function, spaces) not in self._actions:
            flow = self._simulator.analyses.flow(function)
            self._actions[function, spaces] = {
                instruction: action
                for name in flow.order
                for instruction in flow.body.blocks[name].instructions
                if (action := action_of(instruction, flow.body, self._module, spaces))
            }
        return self._actions[function, spaces]

    def _acts(self, action: Action, spaces: Spaces) -> bool:
        """False for a call that leads, however indirectly, to nothing but other calls."""
        if action.callee is None:
            return True
        if (action.callee, spaces) not in self._acting:
            functions = self._simulator.functions_of(action.callee)
            actions = (inner for one in functions for inner in self._actions_of(one, spaces).values())
            self._acting[action.callee, spaces] = any(inner.callee is None for inner in actions)
        return self._acting[action.callee, spaces]

    def _slice(self, spaces: Spaces, function: Function, needs_result: bool) -> Slice:
        key = function, spaces, needs_result
        if key not in self._slices:
            actions = self._actions_of(function, spaces)
            acting = {instruction: action for instruction, action in actions.items() if self._acts(action, spaces)}
            program = self._simulator.program(function)
            self._slices[key] = Slice(program.flow, program.schedule, acting, actions, needs_result)
        return self._slices[key]


def _exposes(instruction: Instruction) -> bool:
    parts = instruction.parts
    if not parts.understood or _has_exposing_cast(list(instruction.inputs)):
        return True
    if instruction.opcode == "inttoptr":
        return parts.type.space == types.FLAT
    is_cast = instruction.opcode == "addrspacecast" or "addrspacecast" in (instruction.callee or "")
    return is_cast and any(value.type.space == types.LDS for value in parts.operands)


def _has_exposing_cast(values: list[Value]) -> bool:
    return any(
        (inner.name == "inttoptr" and inner.type.space == types.FLAT)
        or (inner.name == "addrspacecast" and inner.operands[0].type.space == types.LDS)
        for value in values
        for inner in value.walk()
        if inner.kind == "expression"
    )
