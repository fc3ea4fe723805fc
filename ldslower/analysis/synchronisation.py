"""How the work-items of a group wait for each other, and where a new barrier may go.

That the whole group reaches a place is not enough for a barrier. A wave may get there only after another wave has gone
past it: it may spin on a flag, or be one barrier behind on purpose, or be between the halves of a split barrier. A new
barrier would then hang the group, or pair up with the wrong one.

A work-item can wait outside a barrier only if it *polls*, that is, reads something that another wave may change
meanwhile. An atomic or volatile read whose result is used always counts as a wait. A buffer load that may bypass the
caches counts if any branch depends on a value from memory, since what it read is not followed through memory. A plain
read counts only in a loop that looks like a spin.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import TypeVar

from ldslower.amdgpu.intrinsics import CONVERGENCE_TOKENS, intrinsic_named
from ldslower.analysis.barriers import (
    Effect,
    effect_of_intrinsic,
    effect_of_unseen_call,
    fence_order,
    is_used,
    whole_barrier_at,
)
from ldslower.analysis.instructions import (
    intrinsic_of,
    is_plain_intrinsic_read,
    is_plain_load,
    is_pure,
    reads_constant_memory,
)
from ldslower.analysis.module import Analyses
from ldslower.analysis.uniformity import Uniformity
from ldslower.callgraph.local import MOST_CALL_DEPTH, visible_function
from ldslower.decisions import Reason, because
from ldslower.graphs import breadth_first
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.values import Value

Answer = TypeVar("Answer")

_NO_EFFECT = Effect()


def uses_convergence_tokens(function: Function) -> bool:
    """Then a new barrier, like any convergent call, would need a token of its own."""
    return any(name.startswith(CONVERGENCE_TOKENS) for name in function.called_names)


class Synchronisation:
    """Answers for the functions of one module, with their callees. Recursion and unseen code get the worst answer."""

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._answers: dict[Hashable, object] = {}
        self.effects = cache(self._find_effects)
        self._plain_spins = cache(self._find_plain_spins)
        self._hazards_by_block = cache(self._find_hazards_by_block)
        self._visible_callees = cache(self._find_visible_callees)
        self._uses_tokens = cache(uses_convergence_tokens)
        self._depth = 0

    def _find_effects(self, function: Function) -> dict[Instruction, Effect]:
        """The instructions that have one, in order."""
        found = sorted(self._all_effects(self._analyses.bodies[function]), key=lambda pair: pair[0].index)
        return {instruction: effect for instruction, effect in found if effect != _NO_EFFECT}

    def _all_effects(self, body: Body) -> Iterator[tuple[Instruction, Effect]]:
        function = body.function
        # Parsing every load would take longer than all the rest.
        has_special_loads = function.has_keyword("atomic") or function.has_keyword("volatile")
        for instruction in body.instructions:
            opcode = instruction.opcode
            if opcode == "fence":
                yield instruction, Effect(fence_order(instruction))
            elif opcode in ("atomicrmw", "cmpxchg") or (opcode == "load" and has_special_loads):
                yield instruction, Effect(polls=not is_plain_load(instruction) and is_used(body, instruction))
        yield from self._effects_of_calls(body)

    def _effects_of_calls(self, body: Body) -> Iterator[tuple[Instruction, Effect]]:
        module = self._analyses.module
        for call, name in body.calls.items():
            if intrinsic := intrinsic_named(name):
                yield call, effect_of_intrinsic(body, call, intrinsic)
            elif callee := visible_function(module, name):
                yield call, Effect(callee=callee)
            else:
                yield call, effect_of_unseen_call(call, module.functions.get(name or ""))

    def _find_visible_callees(self, function: Function) -> list[Function]:
        names = (name for name in function.called_names if not intrinsic_named(name))
        return [callee for name in names if (callee := visible_function(self._analyses.module, name))]

    def _once(self, question: Hashable, worst: Answer, answer: Callable[[], Answer]) -> Answer:
        """Caches an answer that may depend on the answers for callees.

        In a recursion, the inner question gets `worst`.
        """
        if question not in self._answers:
            if self._depth > 2 * MOST_CALL_DEPTH:
                return worst
            self._answers[question] = worst
            self._depth += 1
            self._answers[question] = answer()
            self._depth -= 1
        return self._answers[question]  # type: ignore[return-value]

    def _anywhere(self, holds: Callable[[Function], bool], function: Function) -> bool:
        """Does it hold for the function, or for one that it calls?"""
        if isinstance(known := self._answers.get((holds, function)), bool):
            return known

        def answer() -> bool:
            return holds(function) or any(self._anywhere(holds, callee) for callee in self._visible_callees(function))

        return self._once((holds, function), True, answer)

    def has_barrier(self, effect: Effect) -> bool:
        """Might the instruction be a barrier, or call a function that has one?"""
        return effect.is_barrier or (effect.callee is not None and self._anywhere(self._holds_barrier, effect.callee))

    def calls_with_barriers(self, function: Function) -> dict[Instruction, Effect]:
        """Those of `effects` for which `has_barrier` holds. No other instruction than a call can be among them."""
        effects = self._effects_of_calls(self._analyses.bodies[function])
        return {call: effect for call, effect in effects if self.has_barrier(effect)}

    def _holds_barrier(self, function: Function) -> bool:
        # A body that calls only functions in sight has no barrier of its own, and need not be split.
        if function.calls_only_globals and len(self._visible_callees(function)) == len(function.called_names):
            return False
        return any(effect.is_barrier for effect in self.effects(function).values())

    # Waits outside barriers

    def may_wait(self, function: Function) -> bool:
        """Might a work-item that runs it wait for another one, other than at a barrier?"""
        return self._anywhere(self._holds_wait, function) or (
            self._anywhere(self._holds_poll, function) and self._anywhere(self._branches_on_memory, function)
        )

    def _holds_wait(self, function: Function) -> bool:
        effects = self.effects(function).values()
        is_meant = any(effect.may_wait or (effect.polls and not effect.is_ordinary_read) for effect in effects)
        return is_meant or bool(self._plain_spins(function))

    def _holds_poll(self, function: Function) -> bool:
        return any(effect.polls for effect in self.effects(function).values())

    def _branches_on_memory(self, function: Function) -> bool:
        """Does a branch depend on a value from memory?

        Arguments and results count as conditions too, since a callee or a caller may branch on them.
        """
        flow, effects = self._analyses.flow(function), self.effects(function)
        ends = [last for last in map(flow.terminator, flow.order) if last.opcode not in CALLS]
        calls = [call for call, effect in effects.items() if effect.callee]
        if not all(instruction.parts.understood for instruction in (*ends, *calls)):
            return True
        conditions = [value for instruction in (*ends, *calls) for value in instruction.operands]
        return any(_depends_on_memory(source, effects) for source in _sources(flow.body, conditions))

    def _find_plain_spins(self, function: Function) -> list[Instruction]:
        """The plain reads that a loop without a barrier may repeat until another work-item has written.

        Such a loop waits by a data race. Programs do that all the same, with a fence to keep the read inside.
        """
        # No branch leads to the entry, so a loop needs a second block.
        if len(self._analyses.bodies[function].blocks) < 2 or not (flow := self._analyses.flow(function)).loops:
            return []
        effects = self.effects(function).items()
        with_barriers = {instruction.block for instruction, effect in effects if self.has_barrier(effect)}
        loops = filter(with_barriers.isdisjoint, flow.loops)
        return [read for loop in loops for read in self._repeated_reads(function, loop)]

    def _repeated_reads(self, function: Function, loop: set[str]) -> Iterator[Instruction]:
        flow, effects = self._analyses.flow(function), self.effects(function)
        exits = [flow.terminator(name) for name in loop if not loop.issuperset(flow.successors[name])]
        deciding = list(_sources(flow.body, [value for last in exits for value in last.operands], loop))
        for source in deciding:
            # A read whose address changes on every trip walks over data, and does not poll a flag.
            is_read = self._reads_shared_memory(function, source)
            if is_read and not any(found.opcode == "phi" for found in _sources(flow.body, source.operands, loop)):
                yield source
        if any(_depends_on_memory(source, effects) for source in deciding):
            yield from (call for call in flow.body.calls if call.block in loop and is_plain_intrinsic_read(call))
        # A fence in a loop without a barrier has little use but to make a read see another wave's store.
        fences = [found for found, effect in effects.items() if found.block in loop and self._has_fence(effect)]
        conditions = (value for name in (loop if fences else ()) for value in flow.terminator(name).operands)
        if any(
            found in effects or _depends_on_memory(found, effects) for found in _sources(flow.body, conditions, loop)
        ):
            yield from fences

    def _has_fence(self, effect: Effect) -> bool:
        return effect.is_fence or (effect.callee is not None and self._anywhere(self._holds_fence, effect.callee))

    def _holds_fence(self, function: Function) -> bool:
        return any(effect.is_fence for effect in self.effects(function).values())

    def _reads_shared_memory(self, function: Function, instruction: Instruction) -> bool:
        if is_plain_load(instruction):
            origins = self._analyses.facts(function).origins(instruction.operands[0])
            return any(origin.space not in (types.PRIVATE, types.CONSTANT) for origin in origins)
        callee = self.effects(function).get(instruction, _NO_EFFECT).callee
        return callee is not None and self._anywhere(self._holds_shared_read, callee)

    def _holds_shared_read(self, function: Function) -> bool:
        body = self._analyses.bodies[function]
        loads = (found for found in body.instructions if found.opcode == "load")
        return any(map(is_plain_intrinsic_read, body.calls)) or any(
            self._reads_shared_memory(function, load) for load in loads
        )

    # New barriers

    def obstacle_to_barrier(self, uniformity: Uniformity, instruction: Instruction) -> Reason | None:
        """Why no barrier may go before an instruction; None if one may.

        It speaks of what can come earlier in this function and its callees. The callers must be asked as well.
        """
        if not uniformity.is_reached_by_all(instruction):
            return because("a branch that only some work-items may take")
        if self._uses_tokens(uniformity.flow.body.function):
            return because("convergence control tokens")
        index, hazard = self._hazards_by_block(uniformity).get(instruction.block, (instruction.index, None))
        return hazard if index < instruction.index else None

    def _find_hazards_by_block(self, uniformity: Uniformity) -> dict[str, tuple[int, Reason]]:
        """For each block that a hazard can precede, the index of the instruction after which it does, and why."""
        flow, found = uniformity.flow, dict[str, tuple[int, Reason]]()
        for instruction, hazard in self._hazards_in(uniformity):
            if instruction.block not in found:
                found[instruction.block] = instruction.index, hazard
                found.update(dict.fromkeys(flow.reachable(flow.successors[instruction.block]), (-1, hazard)))
        return found

    def _hazards_in(self, uniformity: Uniformity) -> Iterator[tuple[Instruction, Reason]]:
        """The instructions after which the waves may be out of step, in order."""
        flow = uniformity.flow
        function = flow.body.function
        effects = dict(self.effects(function))
        for read in self._plain_spins(function):
            effects[read] = effects.get(read, _NO_EFFECT)._replace(polls=True)
        for instruction in sorted(effects, key=lambda found: found.index):
            if instruction.block in flow.successors and (hazard := self._hazard(uniformity, instruction, effects)):
                yield instruction, hazard

    def _hazard(
        self, uniformity: Uniformity, instruction: Instruction, effects: dict[Instruction, Effect]
    ) -> Reason | None:
        flow, effect = uniformity.flow, effects[instruction]
        if effect.may_wait or effect.order == "unknown":
            return effect.may_wait
        if effect.order in ("signal", "wait") and not whole_barrier_at(flow.body, instruction.index):
            return because("a call to @{}, whose other half is elsewhere", instruction.callee)
        if not uniformity.is_reached_by_all(instruction):
            if self.has_barrier(effect):
                return because("a barrier that only some work-items may reach")
            polls = effect.polls or (effect.callee is not None and self._anywhere(self._holds_poll, effect.callee))
            if polls and flow.loop_depth[instruction.block] and self.may_wait(flow.body.function):
                return because("a loop that may wait for other work-items")
        return self._hazard_in_callee(uniformity, instruction, effect.callee) if effect.callee else None

    def _hazard_in_callee(self, caller: Uniformity, call: Instruction, callee: Function) -> Reason | None:
        if not self._anywhere(self._holds_barrier, callee) and not self.may_wait(callee):
            return None
        inner = self._analyses.uniformity(callee, caller.uniform_parameters_of(callee, call), caller.trusts_loads)
        worst: Reason | None = because("a recursive or deeply nested call to @{}", callee.name)
        return self._once(inner, worst, lambda: next((hazard for _, hazard in self._hazards_in(inner)), None))


def _depends_on_memory(instruction: Instruction, effects: dict[Instruction, Effect]) -> bool:
    """Is its result read from memory that can change? What a known callee returns is judged in that callee."""
    if effects.get(instruction, _NO_EFFECT).polls:
        return True
    if intrinsic := intrinsic_of(instruction):
        return intrinsic.memory != "none"
    is_computed = instruction.opcode in ("phi", "alloca", *CALLS) or is_pure(instruction)
    return not (is_computed or reads_constant_memory(instruction))


def _sources(body: Body, values: Iterable[Value], blocks: set[str] | None = None) -> Iterator[Instruction]:
    """The instructions that compute `values`, and those that they use in turn. With `blocks`, only inside those."""

    def defining(operands: Iterable[Value]) -> Iterator[Instruction]:
        found = (body.definitions.get(value.name) for value in operands if value.kind == "local")
        return (source for source in found if source and (blocks is None or source.block in blocks))

    return breadth_first(defining(values), lambda source: defining(source.operands))
