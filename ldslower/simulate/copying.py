"""Carries out the instructions that start copies or wait for them, be they intrinsics or inline assembly."""

import math
from itertools import product

import numpy as np

from ldslower.amdgpu import copies, intrinsics
from ldslower.amdgpu.assembly import Statement, inputs_of, number_in, statements_of, waits_in
from ldslower.amdgpu.banks import direct_load_stride
from ldslower.amdgpu.copies import CopyForm
from ldslower.amdgpu.counters import Counter, counts_waited_by
from ldslower.amdgpu.target import processor_named
from ldslower.ir import types
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value
from ldslower.simulate.builtins import Builtins
from ldslower.simulate.events import AccessKind, Barrier, Copy, LaneFence, Mark, Traffic, Wait
from ldslower.simulate.lanes import ALL_ONES, DATA, NOT_COMPUTED, UNKNOWN, VOLATILE, Lanes, composite, ones
from ldslower.simulate.state import State

_MOST_ROWS = 4096
_MOST_ROWS_OF_AN_ITEM = 64


class Copying:
    """Emits their events for the work-items that are running."""

    def __init__(self, state: State, builtins: Builtins) -> None:
        self._state = state
        self._builtins = builtins
        self._generation = processor_named(state.trace.group.processor).generation
        self._m0 = NOT_COMPUTED

    def copy(self, call: Instruction, form: CopyForm, operands: list[Lanes]) -> None:
        base = operands[1]
        if form.lane_bytes is None:
            self._fill(call, form, Lanes(base.bits + operands[-2].bits, base.depends), operands[2].bits)
        else:
            self._start(call, form, Lanes(base.bits + operands[2].bits & ones(32), base.depends), form.lane_bytes)

    def _fill(self, call: Instruction, form: CopyForm, base: Lanes, size: int) -> None:
        addresses = self._builtins.lane_addresses(base.bits, direct_load_stride(size), self._state.mask)
        self._start(call, form, Lanes(addresses, base.depends), max(size, 4))

    def _start(self, call: Instruction, form: CopyForm, pointer: Lanes, size: int) -> None:
        state = self._state
        accesses = state.touch(call, "read" if form.reads_lds else "write", pointer, types.LDS, size, is_copied=True)
        state.trace.add(Copy(*state.here(call), accesses, form.counter, form.is_tracked))

    def wait(self, call: Instruction, operands: list[Lanes]) -> None:
        """A mark, or an intrinsic that waits on a counter."""
        state, count = self._state, operands[0].bits if operands and isinstance(operands[0].bits, int) else 0
        if call.callee == copies.MARK:
            state.trace.add(Mark(*state.here(call)))
        elif call.callee == copies.WAIT_FOR_MARKS:
            state.trace.add(Wait(*state.here(call), "marks", count))
        else:
            mnemonic = (call.callee or "").removeprefix("llvm.amdgcn.").replace(".", "_")
            for counter, left in counts_waited_by(mnemonic, count, self._generation).items():
                state.trace.add(Wait(*state.here(call), counter, left))

    def drain(self, instruction: Instruction, counter: Counter = "vmcnt") -> None:
        """llc may wait for all of a counter here."""
        if self._state.trace.ordering.flights.is_any_open:
            self._state.trace.add(Wait(*self._state.here(instruction), counter, 0, is_stated=False))

    def traffic(self, access: Instruction) -> None:
        """An access to global memory. The wait for a load's result ends all older copies, wherever llc puts it."""
        if access.name is not None:
            self.drain(access)
        elif self._generation < 10 and self._state.trace.ordering.flights.is_any_open:
            pieces = -(-access.operands[0].type.store_size // 16)
            self._state.trace.add(Traffic(*self._state.here(access), "vmcnt", pieces))

    def assembly(self, call: Instruction, code: Value, arguments: list[Lanes]) -> Lanes | None:
        """The result of inline assembly; None, and no event, if it holds an instruction that is not known."""
        state, statements = self._state, statements_of(code.name)
        if any(statement.kind == "unknown" for statement in statements):
            self._m0 = NOT_COMPUTED
            return None
        named = zip(inputs_of(code.attributes), arguments, strict=False)
        registers = {"m0": self._m0} | {name: value for names, value in named for name in names}
        if "~{memory}" in code.attributes:
            state.window += 1
            state.trace.add(LaneFence(*state.here(call)))
        for statement in statements:
            self._statement(call, statement, registers)
        self._m0, result = registers["m0"], call.parts.type
        if result.kind == "struct":
            return composite(registers.get(f"${number}", NOT_COMPUTED) for number in range(len(result.elements)))
        return registers.get("$0", NOT_COMPUTED)

    def _statement(self, call: Instruction, statement: Statement, registers: dict[str, Lanes]) -> None:
        state, kind, result = self._state, statement.kind, NOT_COMPUTED
        sources = [_value(operand, registers) for operand in statement.operands[1:]]
        if statement.touches_lds:
            self._access(call, statement, registers)
            # Like a volatile read, it may be of a flag that a loop waits for.
            result = result.tainted(VOLATILE)
        elif kind == "barrier":
            state.trace.add(Barrier(*state.here(call)))
        elif kind == "wait":
            # A count that cannot be read is taken for 0.
            code = f"{statement.mnemonic} {statement.text}"
            for counter, left in waits_in(code, _constants(registers), self._generation):
                state.trace.add(Wait(*state.here(call), counter, left or 0))
        elif kind == "memory" and ("load" in statement.mnemonic or self._generation < 10):
            state.trace.add(Traffic(*state.here(call), "vmcnt", 1))
        elif statement.mnemonic.startswith("ds_"):
            state.trace.add(Traffic(*state.here(call), "lgkmcnt", 1))
        elif kind == "move" and len(sources) == 1:
            result = sources[0]
            if "readfirstlane" in statement.mnemonic:
                result = Lanes(self._builtins.lane_addresses(result.bits, 0, state.mask), result.depends)
        elif kind == "add" and len(sources) == 2:
            result = Lanes(sources[0].bits + sources[1].bits & ones(32), sources[0].depends | sources[1].depends)
        if kind not in ("write", "fill", "wait", "barrier") and statement.operands:
            registers[statement.operands[0]] = result

    def _access(self, call: Instruction, statement: Statement, registers: dict[str, Lanes]) -> None:
        state, base = self._state, registers.get(statement.address, NOT_COMPUTED)
        kind: AccessKind = "read" if statement.kind == "read" else "write"
        accesses = []
        for text, unit in statement.offsets:
            offset = number_in(text, _constants(registers))
            if offset is None or base.depends & UNKNOWN or base.elements:
                state.unseen(call, "address")
                continue
            pointer = Lanes(base.bits + (offset * unit & ones(32)) & ones(32), base.depends)
            if statement.kind == "fill":
                self._fill(call, CopyForm("vmcnt"), pointer, statement.size)
                return
            accesses += state.touch(call, kind, pointer, types.LDS, statement.size)
        if kind == "read":
            state.trace.add(Copy(*state.here(call), accesses, "lgkmcnt", is_tracked=False))
        else:
            state.trace.add(Traffic(*state.here(call), "vmcnt" if statement.kind == "fill" else "lgkmcnt", 1))

    def strided_copy(self, call: Instruction, operands: list[Lanes], is_shared: bool) -> None:
        """`ldslower.copy`. If the group shares it, each work-item takes some rows. Otherwise each takes them all."""
        state, numbers = self._state, operands[2:]
        depends = composite(numbers).depends
        is_known = all(isinstance(number.bits, int) for number in numbers) and not depends & DATA
        element, *rest = (_signed(number.bits) if is_known else 0 for number in numbers)
        sizes, run = [max(size, 0) for size in rest[::3]], 1
        if rest[-2:] == [1, 1]:
            run = sizes.pop()
        sides: tuple[tuple[int, AccessKind], ...] = (1, "read"), (0, "write")
        for position, kind in sides:
            pointer, space = operands[position].tainted(depends), call.operands[position].type.space
            if not is_known or math.prod(sizes) > (_MOST_ROWS if is_shared else _MOST_ROWS_OF_AN_ITEM):
                state.sweep(call, kind, pointer, space, None, 1)
                continue
            along = (
                [index * stride * element for index in range(size)]
                for size, stride in zip(sizes, rest[1 + position :: 3], strict=False)
            )
            rows = np.array([sum(steps) & ALL_ONES for steps in product(*along)], np.uint64)
            count = len(state.mask) if is_shared else 1
            for first in range(0, len(rows), count):
                steps = np.resize(rows[first : first + count], len(state.mask))
                mask = state.mask & (np.arange(len(state.mask)) < len(rows) - first) if is_shared else state.mask
                moved = Lanes(pointer.bits + steps & ones(call.operands[position].type.bits), pointer.depends)
                state.touch(call, kind, moved, space, run * element, is_copied=True, mask=mask)
        state.clobber(operands[0], call.operands[0].type.space, ALL_ONES)


def is_strided_copy(call: Instruction) -> bool:
    return intrinsics.stem_of(call.callee) in intrinsics.COPY_MARKER and len(call.operands) % 3 == 0 < len(
        call.operands
    )


def _signed(bits: int) -> int:
    return bits - (bits >> 63 << 64)


def _value(operand: str, registers: dict[str, Lanes]) -> Lanes:
    if operand in registers:
        return registers[operand]
    number = number_in(operand, _constants(registers))
    return NOT_COMPUTED if number is None else Lanes(number & ones(32))


def _constants(registers: dict[str, Lanes]) -> dict[str, int]:
    return {name: one.bits for name, one in registers.items() if isinstance(one.bits, int) and not one.depends}
