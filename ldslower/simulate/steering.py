"""Where a sampled run departs from its own values: it cuts long loops, and passes guards that made-up values fail."""

from ldslower.ir.instructions import Instruction
from ldslower.simulate.activation import Call, Loop, Targets
from ldslower.simulate.events import CutLoop
from ldslower.simulate.lanes import (
    BOUNDING,
    DATA,
    FOREIGN,
    MADE_UP,
    PLACED,
    POLLED,
    REREAD,
    SAMPLED,
    STEERED,
    UNKNOWN,
    UNNAMED,
    UNRELIABLE,
    VOLATILE,
    Lanes,
    through_branches,
)
from ldslower.simulate.state import State

_FEWEST_TRIPS = 2
"""Once the sample's patience is spent, every loop ends after so many."""
# A loop is cut once it has had both so many trips and so much work. One whose count is made up anyway gets less.
_ENOUGH_OF_A_LOOP = 16, 6000
_ENOUGH_OF_A_SAMPLED_LOOP = 4, 300


class LostError(Exception):
    """A run that went against its data has come to a branch that the same data may decide."""


class Steering:
    """Has the last word at each conditional branch of one run. It reverses `contrary`, a branch on data."""

    def __init__(self, state: State, contrary: Instruction | None = None) -> None:
        self._state = state
        self._contrary = contrary
        self._has_reversed = False
        self._chosen_at = -1
        """How many barriers had been passed when data last chose between accesses or barriers."""
        self._may_be_tied = False
        """Might the data of the current branch have decided an earlier one since the last barrier?"""

    def branch(self, call: Call, branch: Instruction, condition: Lanes, targets: Targets) -> tuple[Targets, int]:
        """Is given the targets that the condition picks. Returns those to take, and what that choice depends on."""
        schedule, name, depends = call.program.schedule, branch.block, condition.depends
        self._may_be_tied = False
        depends |= BOUNDING if depends & DATA else 0
        is_for_all = len(targets) == 1 and (isinstance(condition.bits, int) or depends & (PLACED | DATA) == PLACED)
        if depends & BOUNDING and is_for_all and call.program.guards_a_barrier(name):
            # The whole group must go one way, so the test cannot single out the work-items that would leave an array.
            depends &= ~BOUNDING
        if depends & DATA and isinstance(condition.bits, int) and not depends & UNKNOWN:
            # Whatever the data is, the whole group goes one way, so this is one of the executions that can happen.
            depends = depends & ~DATA | SAMPLED | UNNAMED
            targets = self._on_data(call, branch, condition, targets)
        if depends & MADE_UP and len(targets) == 1 and branch.opcode == "br":
            targets, depends = self._past_guard(call, branch, condition, targets[0][0], depends)
        for header in reversed(schedule.around[name]):
            outside = [one for one in call.program.flow.successors[name] if one not in schedule.loops[header]]
            if outside and header in call.loops:
                return self._at_exit(call, header, branch, outside, targets, depends)
        return targets, depends

    def _on_data(self, call: Call, branch: Instruction, condition: Lanes, targets: Targets) -> Targets:
        """Tests of the same data must agree, so only the first one that matters after a barrier can be reversed."""
        state, program, taken = self._state, call.program, targets[0][0]
        if branch.opcode != "br" or not program.chooses_effects(branch.block):
            return targets
        if self._has_reversed:
            raise LostError
        other = next((one for one in program.flow.successors[branch.block] if one != taken), taken)
        barriers = len(state.trace.ordering.crossings)
        self._may_be_tied, self._chosen_at = barriers == self._chosen_at and bool(state.trace.accesses), barriers
        is_free = condition.depends & (FOREIGN | POLLED | VOLATILE) == FOREIGN and not state.control & UNRELIABLE
        if self._may_be_tied or not is_free or not program.ahead[other] & ~program.ahead[taken]:
            return targets
        if branch is not self._contrary:
            state.trace.untaken.append((branch, other))
            return targets
        self._has_reversed = True
        _overrule(call, branch, condition, other)
        return [(other, state.mask)]

    def _past_guard(
        self, call: Call, branch: Instruction, condition: Lanes, taken: str, depends: int
    ) -> tuple[Targets, int]:
        """Made-up arguments often take an `if (n > limit) return`. Go the other way if that skips no access."""
        program, state, name = call.program, self._state, branch.block
        other = next(successor for successor in program.flow.successors[name] if successor != taken)
        loop = program.schedule.loops[program.schedule.around[name][-1]] if program.schedule.around[name] else None
        explores = state.world.sample.explores
        if not (explores or (condition.depends & DATA and loop is None)) or (loop and not {taken, other} <= loop):
            return [(taken, state.mask)], depends
        skipped, gained = program.ahead[taken] & ~program.ahead[other], program.ahead[other] & ~program.ahead[taken]
        # Some real run gets past an early return. Other tests may exclude each other, so what follows them is marked
        # as steered, and no rule trusts it.
        is_early_return = loop is None and not program.ahead[taken] and not depends & REREAD and not self._may_be_tied
        if skipped or not gained or not (explores or is_early_return) or state.world.is_limited(condition.depends):
            return [(taken, state.mask)], depends
        _overrule(call, branch, condition, other)
        state.trace.is_steered |= explores
        if is_early_return:
            return [(other, state.mask)], depends & ~(DATA | UNKNOWN) | SAMPLED
        return [(other, state.mask)], depends | STEERED

    def _at_exit(
        self, call: Call, header: str, branch: Instruction, outside: list[str], targets: Targets, depends: int
    ) -> tuple[Targets, int]:
        """At a branch that may leave a loop: cuts the loop if it has run long enough, or gives it a second trip."""
        state, loop, name = self._state, call.loops[header], branch.block
        has_barriers = len(state.trace.ordering.crossings) > loop.barriers_before
        loop.depends |= depends
        if depends & VOLATILE and not has_barriers:
            state.poll(branch)
        is_staying = any(target not in outside for target, _ in targets)
        inside = [successor for successor in call.program.flow.successors[name] if successor not in outside]
        is_first_end = loop.trips == 1 + (header not in inside) and (name == header or header in inside)
        if not is_staying and is_first_end and has_barriers and len(inside) == 1 and depends & MADE_UP == SAMPLED:
            # Other arguments would give the loop a second trip, and only then can one trip race with the next.
            return (targets if state.world.is_limited(depends) else [(inside[0], state.mask)]), depends
        if is_staying and self._is_overdue(call, header) and self._may_cut(call, header, name, loop):
            targets, depends, loop.depends = [(outside[0], state.mask)], depends | SAMPLED, loop.depends | STEERED
            # Unless all trips are alike, later code may rely on which was the last, as when two buffers take turns.
            is_steady = header not in call.program.choosing_loops and loop.repeats_itself(state.trace.accesses)
            made = () if is_steady else state.trace.accesses[loop.trip_starts[0] :]
            unfinished = frozenset(access.region for access in made if access.kind != "read")
            if header not in call.program.idle_loops:
                state.trace.add(CutLoop(*state.here(branch), has_barriers and not is_steady, unfinished))
        if loop.depends and any(target in outside for target, _ in targets):
            # What a loop leaves behind depends on when it ended.
            for result in filter(call.values.__contains__, call.program.leaving[header]):
                call.values[result] = call.values[result].tainted(through_branches(loop.depends))
        return targets, depends

    def _may_cut(self, call: Call, header: str, name: str, loop: Loop) -> bool:
        """Prefers the loop's own test to its other exits, since a `break` or a failed assertion may skip later code."""
        loop.overdue_at = loop.overdue_at or loop.trips
        return name == header or header in call.program.flow.successors[name] or loop.trips > loop.overdue_at

    def _is_overdue(self, call: Call, header: str) -> bool:
        loop = call.loops[header]
        if header in call.program.idle_loops and not call.program.leaving[header]:
            # Most loops only add up floating-point numbers from global memory. One trip of those is enough.
            return True
        if self._state.trace.work > self._state.world.sample.patience:
            return loop.trips >= _FEWEST_TRIPS
        trips, work = _ENOUGH_OF_A_SAMPLED_LOOP if loop.depends & MADE_UP else _ENOUGH_OF_A_LOOP
        return loop.trips >= trips and self._state.trace.work - loop.work_before >= work


def _overrule(call: Call, branch: Instruction, condition: Lanes, target: str) -> None:
    """Later branches on the very same value then go the same way."""
    if branch.operands[0].kind == "local":
        call.values[branch.operands[0].name] = Lanes(int(target == branch.parts.labels[0].name), condition.depends)
