"""Runs one work-group through a kernel and its callees, in lockstep."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import or_

import numpy as np

from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.simulate.effects import Effects
from ldslower.simulate.lanes import (
    DATA,
    MADE_UP,
    NOT_COMPUTED,
    POLLED,
    REREAD,
    SAMPLED,
    STEERED,
    UNKNOWN,
    VOLATILE,
    Lanes,
    Mask,
    Numbers,
    blend,
    steering,
)
from ldslower.simulate.program import Key, PreparedBlock, PreparedFunction, PreparedInstruction, key_of
from ldslower.simulate.state import State
from ldslower.simulate.symbols import Symbols
from ldslower.simulate.trace import Access

MOST_WORK = 60_000
"""For one run, in instructions. Once the sample's patience is spent, every loop ends after `_FEWEST_TRIPS`."""
_FEWEST_TRIPS = 2
# A loop is cut once it has had both so many trips and so much work. One whose count is made up anyway gets less.
_ENOUGH_OF_A_LOOP = 16, 6000
_ENOUGH_OF_A_SAMPLED_LOOP = 4, 300


_Targets = list[tuple[str, Mask]]
"""Where the work-items go from a branch."""


class _OutOfWorkError(Exception):
    """The run has used up `MOST_WORK`, or made as many accesses as were asked for."""


class _Values(dict[Key, Lanes]):
    """The locals of one call. Constants are added as they are asked for."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols

    def __missing__(self, key: Key) -> Lanes:
        if key is None or isinstance(key, str):
            return NOT_COMPUTED
        value = self[key] = self._symbols.constant(key)
        return value


@dataclass(slots=True)
class _Loop:
    """One entry into a loop."""

    entrants: int
    is_useless: bool
    work_before: int
    barriers_before: Numbers
    trip_starts: list[int]
    """For each trip so far, how many accesses the trace had when it began."""
    overdue_at: int = 0
    depends: int = 0
    """What the branches that may leave it depend on."""

    @property
    def trips(self) -> int:
        return len(self.trip_starts)

    def repeats_itself(self, accesses: list[Access]) -> bool:
        """Did the two trips before this one touch the same bytes in the same way?"""
        trips = [accesses[start:stop] for start, stop in pairwise(self.trip_starts[-3:])]
        touched = [[(access.site, access.region, access.pattern, access.start) for access in trip] for trip in trips]
        return len(touched) == 2 and touched[0] == touched[1]


@dataclass(slots=True)
class _Call:
    """One call of a function by some of the work-items."""

    program: PreparedFunction
    values: _Values
    outer_control: int
    waiting: dict[tuple[int, int], tuple[str, list[tuple[Mask, list[Lanes]]]]] = field(default_factory=dict)
    """By priority: a block, and the work-items that have come to it, with the values of its phis."""
    branches: dict[str, int] = field(default_factory=dict)
    """What the branches that are still open depend on, by the block at which they join."""
    loops: dict[str, _Loop] = field(default_factory=dict)
    result: Lanes | None = None


class Run:
    """It is used once."""

    def __init__(self, state: State, program_of: Callable[[Function], PreparedFunction], most_accesses: int) -> None:
        self._most_accesses = most_accesses
        self._state = state
        self._program_of = program_of
        self._effects = Effects(state)

    def start(self) -> None:
        world = self._state.world
        try:
            self._call(world.kernel, world.arguments())
        except _OutOfWorkError:
            self._state.trace.is_complete = False
        self._state.trace.work = self._state.work

    def _call(self, function: Function, arguments: list[Lanes]) -> Lanes:
        state, program = self._state, self._program_of(function)
        call = _Call(program, _Values(state.world.symbols), state.control)
        call.values.update(zip(program.parameters, arguments, strict=False))
        call.waiting[0, 0] = program.flow.entry, [(state.mask, [])]
        mask, top, was_optimised = state.mask, state.private.top, state.is_optimised
        callers = state.own_control, state.own_allocas
        state.own_allocas = top
        while call.waiting:
            priority = min(call.waiting)
            name, arrivals = call.waiting.pop(priority)
            block = program.block(name)
            self._enter(call, name, block, arrivals, is_next_trip=priority[0] % 2 == 1)
            self._steps(call, block)
            self._leave(call, name, block.last)
        state.private.release(top)
        state.enter(mask)
        state.control, state.is_optimised = call.outer_control, was_optimised
        state.own_control, state.own_allocas = callers
        return call.result or NOT_COMPUTED

    def _enter(
        self, call: _Call, name: str, block: PreparedBlock, arrivals: list[tuple[Mask, list[Lanes]]], is_next_trip: bool
    ) -> None:
        state = self._state
        state.work += 2 + len(block.steps) + len(block.phis)
        if state.work > MOST_WORK or len(state.trace.accesses) > self._most_accesses:
            raise _OutOfWorkError
        (mask, values), *others = arrivals
        for other, incoming in others:
            mask, values = mask | other, [blend(other, *pair) for pair in zip(incoming, values, strict=True)]
        state.enter(mask)
        state.is_optimised = call.program.is_optimised
        depends = call.branches.pop(name, 0) & ~UNKNOWN
        state.own_control = reduce(or_, call.branches.values(), 0)
        state.control = state.own_control | call.outer_control
        if is_next_trip and name in call.loops:
            call.loops[name].trip_starts.append(len(state.trace.accesses))
        elif name in call.program.schedule.loops:
            call.loops[name] = self._new_loop(call.program, name)
        for (step, _), value in zip(block.phis, values, strict=True):
            self._define(call, step, value.tainted(depends))

    def _new_loop(self, program: PreparedFunction, header: str) -> _Loop:
        """Most loops only add up floating-point numbers from global memory. One trip of those is enough."""
        state, is_useless = self._state, header in program.idle_loops and not program.leaving[header]
        return _Loop(len(state.items), is_useless, state.work, state.barriers, [len(state.trace.accesses)])

    def _define(self, call: _Call, step: PreparedInstruction, value: Lanes) -> None:
        """Work-items that have left a loop keep the value of their last trip."""
        name, loop = step.instruction.name, call.loops.get(step.leaves or "")
        if loop is not None and loop.entrants > len(self._state.items) and name in call.values:
            value = blend(self._state.mask, value, call.values[name])
        call.values[name] = value

    def _steps(self, call: _Call, block: PreparedBlock) -> None:
        values, body, perform = call.values, call.program.flow.body, self._effects.perform
        for step in block.steps:
            operands = [values[key] for key in step.keys]
            value = step.compute(*operands) if step.compute else perform(step, operands, body, self._call)
            if step.leaves:
                self._define(call, step, value)
            elif step.is_used:
                values[step.instruction.name] = value

    def _is_overdue(self, loop: _Loop) -> bool:
        if loop.is_useless:
            return True
        if self._state.work > self._state.world.sample.patience:
            return loop.trips >= _FEWEST_TRIPS
        trips, work = _ENOUGH_OF_A_SAMPLED_LOOP if loop.depends & MADE_UP else _ENOUGH_OF_A_LOOP
        return loop.trips >= trips and self._state.work - loop.work_before >= work

    def _leave(self, call: _Call, name: str, last: Instruction) -> None:
        state, schedule = self._state, call.program.schedule
        successors = call.program.flow.successors[name]
        if last.opcode == "ret" and last.operands:
            value = call.values[key_of(last.operands[0])].tainted(reduce(or_, call.branches.values(), 0))
            call.result = value if call.result is None else blend(state.mask, value, call.result)
        if len(successors) < 2 or last.opcode not in ("br", "switch") or not last.parts.understood:
            for successor in successors[:1]:
                self._go(call, name, successor, state.mask)
            return
        condition = call.values[key_of(last.operands[0])]
        depends, targets = condition.depends, self._targets(call, last, condition)
        state.trace.depends |= depends
        if depends & DATA:
            state.branch_on_data()
        if depends & POLLED:
            state.branch_on_poll()
        if depends & DATA and isinstance(condition.bits, int) and not depends & UNKNOWN:
            # Whatever the data is, the whole group goes one way, so this is one of the executions that can happen.
            depends = depends & ~DATA | SAMPLED
        if depends & MADE_UP and len(targets) == 1 and last.opcode == "br":
            targets, depends = self._past_guard(call, last, condition, targets[0][0], depends)
        for header in reversed(schedule.around[name]):
            outside = [successor for successor in successors if successor not in schedule.loops[header]]
            if outside and header in call.loops:
                targets, depends = self._at_exit(call, header, name, outside, targets, depends)
                break
        if depends:
            join = schedule.join[name]
            call.branches[join] = call.branches.get(join, 0) | depends & ~(POLLED | VOLATILE)
        for target, mask in targets:
            self._go(call, name, target, mask)

    def _past_guard(
        self, call: _Call, branch: Instruction, condition: Lanes, taken: str, depends: int
    ) -> tuple[_Targets, int]:
        """Made-up values fail many a test of sanity. The group may go the other way, if that skips no access."""
        program, state, name = call.program, self._state, branch.block
        other = next(successor for successor in program.flow.successors[name] if successor != taken)
        loop = program.schedule.loops[program.schedule.around[name][-1]] if program.schedule.around[name] else None
        explores = state.world.sample.explores
        if not (explores or (condition.depends & DATA and loop is None)) or (loop and not {taken, other} <= loop):
            return [(taken, state.mask)], depends
        skipped, gained = program.ahead[taken] & ~program.ahead[other], program.ahead[other] & ~program.ahead[taken]
        # An early return can be assumed away. Other tests may exclude each other, and no race may come of that.
        is_early_return = loop is None and not program.ahead[taken] and not depends & REREAD
        if skipped or not gained or not (explores or is_early_return):
            return [(taken, state.mask)], depends
        if branch.operands[0].kind == "local":
            call.values[branch.operands[0].name] = Lanes(int(other == branch.parts.labels[0].name), condition.depends)
        if is_early_return:
            return [(other, state.mask)], depends & ~(DATA | UNKNOWN) | SAMPLED
        return [(other, state.mask)], depends | STEERED

    def _at_exit(
        self, call: _Call, header: str, name: str, outside: list[str], targets: _Targets, depends: int
    ) -> tuple[_Targets, int]:
        """For a branch that may leave a loop. It cuts one that has run long enough."""
        state, loop = self._state, call.loops[header]
        has_barriers = state.barriers is not loop.barriers_before
        loop.depends |= depends
        if depends & VOLATILE and not has_barriers:
            state.branch_on_poll()
        is_staying = any(target not in outside for target, _ in targets)
        inside = [successor for successor in call.program.flow.successors[name] if successor not in outside]
        is_first_end = loop.trips == 1 + (header not in inside) and (name == header or header in inside)
        if not is_staying and is_first_end and has_barriers and len(inside) == 1 and depends & MADE_UP == SAMPLED:
            # Other samples would give the loop a second trip, and only that shows what its last barrier is for.
            return [(inside[0], state.mask)], depends
        if is_staying and self._is_overdue(loop) and self._may_cut(call, header, name, loop):
            targets, depends, loop.depends = [(outside[0], state.mask)], depends | SAMPLED, loop.depends | STEERED
            # What follows may rely on which trip was the last, as with two buffers that take turns.
            is_steady = header not in call.program.choosing_loops and loop.repeats_itself(state.trace.accesses)
            state.stretch += has_barriers and not is_steady
        if loop.depends and any(target in outside for target, _ in targets):
            # What a loop leaves behind depends on when it ended.
            for result in filter(call.values.__contains__, call.program.leaving[header]):
                call.values[result] = call.values[result].tainted(steering(loop.depends))
        return targets, depends

    def _may_cut(self, call: _Call, header: str, name: str, loop: _Loop) -> bool:
        """A loop is left by its own test if it has one, since a `break` or a failed assertion may skip what follows."""
        loop.overdue_at = loop.overdue_at or loop.trips
        return name == header or header in call.program.flow.successors[name] or loop.trips > loop.overdue_at

    def _targets(self, call: _Call, last: Instruction, condition: Lanes) -> _Targets:
        labels, mask, bits = [label.name for label in last.parts.labels], self._state.mask, condition.bits
        cases = [0] if last.opcode == "br" else [call.values[key_of(case)].bits for case in last.operands[1:]]
        if isinstance(bits, int):
            return [(labels[cases.index(bits) + 1 if bits in cases else 0], mask)]
        targets: _Targets = []
        left = len(self._state.items)
        for case, label in zip(cases, labels[1:], strict=True):
            taken = mask & (bits == case)
            if (count := int(np.count_nonzero(taken))) == left:
                return [*targets, (label, mask)]
            if count:
                targets.append((label, taken))
                mask, left = mask & ~taken, left - count
        return [*targets, (labels[0], mask)]

    def _go(self, call: _Call, source: str, target: str, mask: Mask) -> None:
        schedule = call.program.schedule
        is_back = source in schedule.loops.get(target, ())
        # Of loops that end at the same block, the inner one goes round first.
        priority = (schedule.next_trip[target], -schedule.rank[target]) if is_back else (schedule.rank[target], 0)
        values = [call.values[incoming.get(source)] for _, incoming in call.program.block(target).phis]
        call.waiting.setdefault(priority, (target, []))[1].append((mask, values))
