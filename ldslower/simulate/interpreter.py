"""Runs one work-group through a kernel and its callees, in lockstep.

It follows the values that it is given. Where to depart from them, by cutting a loop or passing a guard, is decided by
`steering`.
"""

from collections.abc import Callable
from functools import reduce
from operator import or_

import numpy as np

from ldslower.ir.entities import Function
from ldslower.simulate.activation import Arrival, Call, Loop, Targets, Values
from ldslower.simulate.effects import Effects
from ldslower.simulate.events import Abort, DataBranch, Visit
from ldslower.simulate.lanes import DATA, LATE, NOT_COMPUTED, POLLED, UNKNOWN, VOLATILE, Lanes, Mask, blend
from ldslower.simulate.program import PreparedBlock, PreparedFunction, PreparedInstruction
from ldslower.simulate.state import State
from ldslower.simulate.steering import LostError, Steering

MOST_WORK = 60_000
"""The most instructions of one run."""


class _OutOfWorkError(Exception):
    """The run has used up `MOST_WORK`, or made as many accesses as were asked for."""


class Interpreter:
    """Makes one run, whose events go to the trace of its state."""

    def __init__(
        self, state: State, steering: Steering, program_of: Callable[[Function], PreparedFunction], most_accesses: int
    ) -> None:
        self._most_accesses = most_accesses
        self._state = state
        self._steering = steering
        self._program_of = program_of
        self._effects = Effects(state)

    def run(self) -> None:
        world = self._state.world
        try:
            self._call(world.kernel, world.arguments())
        except (_OutOfWorkError, LostError):
            self._state.trace.is_complete = False

    def _call(self, function: Function, arguments: list[Lanes]) -> Lanes:
        state, program = self._state, self._program_of(function)
        call = Call(program, Values(state.world.address_map, program.constants), state.control)
        call.values.update(zip(program.parameters, arguments, strict=False))
        call.waiting[0, 0] = program.flow.entry, [("", state.mask, [])]
        mask, top, was_optimised = state.mask, state.private.top, state.is_optimised
        callers = state.own_control, state.own_allocas
        state.own_allocas, outer = top, state.visit if state.calls else None
        while call.waiting:
            priority = min(call.waiting)
            name, arrivals = call.waiting.pop(priority)
            block = program.block(name)
            self._enter(call, name, block, arrivals, is_next_trip=priority[0] % 2 == 1)
            self._steps(call, block)
            self._leave(call, name, block)
        state.private.release(top)
        state.enter(mask)
        state.control, state.is_optimised = call.outer_control, was_optimised
        state.own_control, state.own_allocas = callers
        state.visit = outer or state.visit
        return call.result or NOT_COMPUTED

    def _enter(self, call: Call, name: str, block: PreparedBlock, arrivals: list[Arrival], is_next_trip: bool) -> None:
        state, trace = self._state, self._state.trace
        trace.work += 2 + len(block.steps) + len(block.phis)
        if trace.work > MOST_WORK or len(trace.accesses) > self._most_accesses:
            state.unseen(block.last, "work")
            raise _OutOfWorkError
        source, mask, values = arrivals[0]
        sources = [(source, mask)]
        for source, other, incoming in arrivals[1:]:
            mask, values = mask | other, [blend(other, *pair) for pair in zip(incoming, values, strict=True)]
            sources.append((source, other))
        state.enter(mask)
        state.is_optimised = call.program.is_optimised
        depends = call.branches.pop(name, 0) & ~UNKNOWN
        state.own_control = reduce(or_, call.branches.values(), 0)
        state.control, now = state.own_control | call.outer_control, len(trace.events)
        state.visit = Visit(call.program.flow.body, name, mask, sources, state.control, depends, now, now)
        if call.visit:
            call.visit.following = state.visit
        call.visit = state.visit
        if is_next_trip and name in call.loops:
            call.loops[name].trip_starts.append(len(trace.accesses))
            depends |= LATE if call.loops[name].depends & DATA else 0
        elif name in call.program.schedule.loops:
            call.loops[name] = Loop(len(state.items), trace.work, len(trace.ordering.crossings), [len(trace.accesses)])
        for (step, _), value in zip(block.phis, values, strict=True):
            self._define(call, step, value.tainted(depends))

    def _define(self, call: Call, step: PreparedInstruction, value: Lanes) -> None:
        """Sets a result. Work-items that have left a loop keep the value of their last trip."""
        name, loop = step.instruction.name, call.loops.get(step.leaves or "")
        if loop is not None and loop.entrants > len(self._state.items) and name in call.values:
            value = blend(self._state.mask, value, call.values[name])
        call.values[name] = value

    def _steps(self, call: Call, block: PreparedBlock) -> None:
        values, perform = call.values, self._effects.perform
        value_of = values.__getitem__
        for step in block.steps:
            operands = map(value_of, step.keys)
            value = step.compute(*operands) if step.compute else perform(step, [*operands], self._call)
            if step.leaves:
                self._define(call, step, value)
            elif step.is_used:
                values[step.instruction.name] = value
        visit = self._state.visit
        visit.stop = len(self._state.trace.events)
        if block.conditions:
            visit.conditions = {choice: values[key] for choice, key in block.conditions}

    def _leave(self, call: Call, name: str, block: PreparedBlock) -> None:
        state, last = self._state, block.last
        if not block.labels:
            if last.opcode == "ret" and block.keys:
                value = call.values[block.keys[0]].tainted(reduce(or_, call.branches.values(), 0))
                call.result = value if call.result is None else blend(state.mask, value, call.result)
            if last.opcode == "unreachable":
                state.trace.add(Abort(*state.here(last)))
            for successor in call.program.flow.successors[name][:1]:
                self._go(call, name, successor, state.mask)
            return
        condition = call.values[block.keys[0]]
        depends, targets = condition.depends, self._targets(call, block, condition)
        state.trace.depends |= depends
        if depends & DATA:
            state.trace.add(DataBranch(*state.here(last)))
        if depends & POLLED:
            state.poll(last)
        targets, depends = self._steering.branch(call, last, condition, targets)
        if depends:
            join = call.program.schedule.join[name]
            call.branches[join] = call.branches.get(join, 0) | depends & ~(POLLED | VOLATILE)
        for target, mask in targets:
            self._go(call, name, target, mask)

    def _targets(self, call: Call, block: PreparedBlock, condition: Lanes) -> Targets:
        labels, mask, bits = block.labels, self._state.mask, condition.bits
        cases = [0] if block.last.opcode == "br" else [call.values[key].bits for key in block.keys[1:]]
        if isinstance(bits, int):
            return [(labels[cases.index(bits) + 1 if bits in cases else 0], mask)]
        targets: Targets = []
        left = len(self._state.items)
        for case, label in zip(cases, labels[1:], strict=True):
            taken = mask & (bits == case)
            if (count := int(np.count_nonzero(taken))) == left:
                return [*targets, (label, mask)]
            if count:
                targets.append((label, taken))
                mask, left = mask ^ taken, left - count
        return [*targets, (labels[0], mask)]

    def _go(self, call: Call, source: str, target: str, mask: Mask) -> None:
        priority, keys = call.program.edge(source, target)
        values = [*map(call.values.__getitem__, keys)]
        call.waiting.setdefault(priority, (target, []))[1].append((source, mask, values))
