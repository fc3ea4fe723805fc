"""The instructions that do more than compute a value: accesses, fences and calls."""

from collections.abc import Callable

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.amdgpu.copies import MARK, WAIT_FOR_MARKS, copy_form
from ldslower.amdgpu.counters import waits_at_barriers
from ldslower.amdgpu.target import processor_named
from ldslower.analysis.barriers import Order, effect_of_unseen_call
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.operations import claimed_alignment
from ldslower.simulate.arithmetic import unmodelled
from ldslower.simulate.builtins import LIBRARY, Builtins
from ldslower.simulate.copying import Copying, is_strided_copy
from ldslower.simulate.events import Barrier, Fence, LaneFence
from ldslower.simulate.lanes import ALL_ONES, DATA, NOT_COMPUTED, UNKNOWN, Lanes
from ldslower.simulate.program import FOLLOWED_SPACES, LANE_FENCES, PreparedInstruction
from ldslower.simulate.state import State

Caller = Callable[[Function, list[Lanes]], Lanes]
"""Runs a function whose body is known."""

_MOST_COPIED_BYTES = 512
_WITHIN_A_GROUP = ("workgroup", "wavefront", "singlethread")


def _is_fenced_library_barrier(call: Instruction) -> bool:
    """OpenCL's `barrier` promises a fence for LDS only with the flag `CLK_LOCAL_MEM_FENCE`, which is bit 0."""
    if not intrinsics.is_library_barrier(call.callee):
        return False
    return all(flags.integer is None or flags.integer & 1 for flags in call.operands[:1])


class Effects:
    """Carries out such instructions for the work-items that are running, and emits their events."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._builtins = Builtins(state.world)
        self._copying = Copying(state, self._builtins)
        self._processor = processor_named(state.trace.group.processor)

    def perform(self, step: PreparedInstruction, operands: list[Lanes], call_function: Caller) -> Lanes:
        state, instruction = self._state, step.instruction
        opcode, parts = instruction.opcode, instruction.parts
        if step.is_traffic:
            self._copying.traffic(instruction)
            return NOT_COMPUTED
        if opcode == "load":
            space = parts.operands[0].type.space
            return state.load(instruction, operands[0], space, parts.type, instruction.access_align, step.is_used)
        if opcode == "store":
            value, pointer = parts.operands
            state.store(instruction, operands[1], pointer.type.space, value.type, instruction.access_align, operands[0])
        elif opcode in CALLS:
            if intrinsic := intrinsics.intrinsic_named(instruction.callee):
                return self._intrinsic(instruction, intrinsic, operands, step.order)
            return self._call(instruction, operands, call_function)
        elif opcode == "alloca":
            count = operands[0].bits if operands and isinstance(operands[0].bits, int) else 1
            return Lanes(state.private.allocate(parts.type.size * count, instruction.alloca_align))
        elif opcode == "fence":
            self._fence(step)
        else:
            return state.update(instruction, operands[0], operands[1])
        return NOT_COMPUTED

    def _fence(self, step: PreparedInstruction) -> None:
        fence = step.instruction
        if step.orders_global_memory and (fence.parts.scope not in _WITHIN_A_GROUP or self._processor.generation >= 10):
            self._copying.drain(fence)
        if step.order:
            self._synchronise(fence, step.order)
        else:
            self._state.trace.add(LaneFence(*self._state.here(fence)))

    def _synchronise(self, instruction: Instruction, order: Order | None, is_fenced: bool = False) -> None:
        state, here = self._state, self._state.here(instruction)
        has_fences = is_fenced or order in ("fence", "unknown")
        events: list[Fence | Barrier] = []
        if order == "barrier" and waits_at_barriers(self._processor):
            self._copying.drain(instruction)
        if order == "release" or has_fences:
            events.append(Fence(*here, "release"))
        if order in ("barrier", "wait"):
            events.append(Barrier(*here))
        if order == "acquire" or has_fences:
            events.append(Fence(*here, "acquire"))
        for event in events:
            state.window += 1
            state.trace.add(event)
        if order == "unknown":
            state.unseen(instruction, "synchronisation")

    def _call(self, call: Instruction, operands: list[Lanes], call_function: Caller) -> Lanes:
        state = self._state
        *arguments, address = operands
        if call.callee in LIBRARY and (answer := self._builtins.call(call, arguments, state.mask)):
            return answer
        is_named = isinstance(address.bits, int) and not address.depends & UNKNOWN
        callee = state.world.address_map.globals.get(address.bits >> 32) if is_named else None
        function = callee if isinstance(callee, Function) else None
        if function is not None and function.is_definition and len(state.calls) < MOST_CALL_DEPTH:
            # A function that is not inlined waits for all counters as it starts and as it returns.
            self._copying.drain(call)
            state.calls = (call, *state.calls)
            result = call_function(function, arguments)
            state.calls = state.calls[1:]
            self._copying.drain(call)
            return result
        code = call.parts.callee
        if code is not None and code.kind == "assembly":
            if answer := self._copying.assembly(call, code, arguments):
                return answer
        else:
            self._copying.drain(call)
        effect = effect_of_unseen_call(call, function)
        self._synchronise(call, effect.order, _is_fenced_library_barrier(call))
        if effect.polls:
            state.unseen(call, "call")
        return self._unmodelled(call, arguments, is_pure=not effect.polls)

    def _intrinsic(
        self, call: Instruction, intrinsic: intrinsics.Intrinsic, operands: list[Lanes], order: Order | None
    ) -> Lanes:
        state, callee = self._state, call.callee or ""
        stem = intrinsics.stem_of(callee)
        if (form := copy_form(callee)) and len(operands) > 3:
            self._copying.copy(call, form, operands)
            return NOT_COMPUTED
        if intrinsic.synchronisation == "counter" or callee in (MARK, WAIT_FOR_MARKS):
            self._copying.wait(call, operands)
        elif intrinsic.synchronisation != "none":
            self._synchronise(call, order)
        elif stem in (*intrinsics.MEMCPY, *intrinsics.MEMMOVE, *intrinsics.MEMSET):
            self._copy(call, operands, is_fill=stem in intrinsics.MEMSET)
            return NOT_COMPUTED
        elif stem in LANE_FENCES:
            state.trace.add(LaneFence(*state.here(call)))
        elif is_strided_copy(call):
            self._strided_copy(call, operands)
            return NOT_COMPUTED
        elif intrinsic.pointers == ("read",):
            return state.load(call, operands[0], call.operands[0].type.space, call.parts.type, call.parts.type.align)
        elif answer := self._builtins.call(call, operands, state.mask):
            return answer
        has_pointer = any(value.type.space in (types.LDS, types.FLAT) for value in call.operands)
        # The copies of gfx1250's tensor unit take their LDS address in a descriptor.
        if (
            (has_pointer or ".lds" in callee)
            and intrinsic.memory != "none"
            and not {"marker", "note"}.issuperset(intrinsic.pointers)
        ):
            state.unseen(call, "call")
        return self._unmodelled(call, operands, is_pure=False)

    def _unmodelled(self, call: Instruction, operands: list[Lanes], is_pure: bool) -> Lanes:
        for value, pointer in zip(call.operands, operands, strict=False):
            if value.type.kind == "pointer" and value.type.space in FOLLOWED_SPACES and not is_pure:
                self._state.clobber(pointer, value.type.space, _MOST_COPIED_BYTES)
        if call.name is None:
            return NOT_COMPUTED
        # Such a call may give each work-item another result, so the work-item's number counts as an operand.
        lane = Lanes(self._state.world.items, UNKNOWN)
        return unmodelled(call.callee or "", call.parts.type)(*operands, *[lane] * (not is_pure or not operands))

    def _strided_copy(self, call: Instruction, operands: list[Lanes]) -> None:
        """The lowering shares a copy that the whole group makes with the same operands, and puts barriers around it."""
        is_shared = bool(self._state.mask.all()) and all(isinstance(operand.bits, int) for operand in operands)
        orders: tuple[Order, ...] = ("release", "barrier", "acquire") if is_shared else ()
        for order in orders:
            self._synchronise(call, order)
        self._copying.strided_copy(call, operands, is_shared)
        for order in orders:
            self._synchronise(call, order)

    def _copy(self, call: Instruction, operands: list[Lanes], is_fill: bool) -> None:
        """A `memcpy`, `memmove` or `memset`. A short one is made in pieces, as llc expands it."""
        state, (target, source, length) = self._state, operands[:3]
        spaces = [value.type.space for value in call.operands[:2]]
        aligns = [claimed_alignment(value) or 1 for value in call.operands[:2]]
        is_uniform = isinstance(length.bits, int)
        known = length.bits if is_uniform and not length.depends & DATA else None
        if known is None or known > _MOST_COPIED_BYTES:
            if not is_fill:
                state.sweep(call, "read", source.tainted(length.depends), spaces[1], known, aligns[1])
            state.sweep(call, "write", target.tainted(length.depends), spaces[0], known, aligns[0])
            state.clobber(target, spaces[0], length.bits if is_uniform else ALL_ONES)
            return
        # Outside a loop, llc gives both sides the lesser alignment.
        align = aligns[0] if is_fill else min(aligns)
        offset = 0
        while offset < length.bits:
            size = min(WIDEST_ACCESS, 1 << (length.bits - offset).bit_length() - 1)
            type = types.vector(size // 4, types.I32) if size > 4 else types.integer(8 * size)
            to, start = (
                Lanes(each.bits + offset & ALL_ONES, each.depends | length.depends) for each in (target, source)
            )
            if is_fill:
                value = Lanes(source.bits * (0x01010101 >> 8 * max(4 - size, 0)), source.depends)
            else:
                value = state.load(call, start, spaces[1], type, min(align, size))
            state.store(call, to, spaces[0], type, min(align, size), value)
            offset += size
