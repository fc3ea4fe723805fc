"""Reduces functions to the steps that matter to direct-to-LDS loads. `in_flight.py` searches them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ldslower.amdgpu.assembly import inputs_of, waits_in
from ldslower.amdgpu.banks import direct_load_stride
from ldslower.amdgpu.counters import MOST_VMCNT, vmcnt_of
from ldslower.amdgpu.intrinsics import WAIT_FOR_COUNTERS, intrinsic_named, is_library_barrier, stem_of
from ldslower.amdgpu.libraries import is_library_function_without_lds
from ldslower.amdgpu.target import Machine, shape_for
from ldslower.analysis.barriers import effect_of_unseen_call, fence_order, whole_barrier_at
from ldslower.analysis.bounds import Ranges
from ldslower.analysis.instructions import filled_address, has_direct_loads, matches_parameters
from ldslower.analysis.invariance import Invariance
from ldslower.analysis.module import Analyses
from ldslower.analysis.regions import EVERYWHERE, Regions, regions_of
from ldslower.caching import cached_property
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.callgraph.reach import direct_reach
from ldslower.graphs import breadth_first
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, CALLS, Instruction

_MOST_FOLLOWED_CALLS = 200
"""A function whose calls, and their calls, are more than this is not followed into."""
_WIDEST_WAVE = 64
_GENERATION = 9
"""gfx10, the only other one with direct loads, encodes `vmcnt` alike."""
_NOT_ACCESSED = ("marker", "note", "derive")


@dataclass(eq=False)
class Load:
    """A direct-to-LDS load, with the bytes that it may fill."""

    instruction: Instruction
    bytes: Regions
    place: object
    """Equal for the loads that always fill the very same bytes. None if this one's address varies."""


@dataclass(eq=False)
class Access:
    """An instruction that may touch memory, with the bytes of LDS that it may touch."""

    instruction: Instruction
    bytes: Regions
    is_in_sight: bool = True
    """False for a call or a return that stands for the accesses of other code."""
    is_fixed: bool = False
    """Does a work-item use the same address every time?"""

    @cached_property
    def may_read_lds(self) -> bool:
        """A read of an alloca counts, since we or llc may move that to LDS."""
        spaces = {value.type.space for value in self.instruction.operands}
        return self.instruction.opcode != "store" and bool(self.bytes or spaces & {types.PRIVATE, types.FLAT})


class OwnWait(NamedTuple):
    """One of the program's own, with the bounds of its count. They differ where the count cannot be read."""

    fewest: int
    most: int


class Fence(NamedTuple):
    """A release to the work-group, or a library's barrier, which holds one."""

    instruction: Instruction


class Barrier:
    """The waves meet, so what one of them has waited for is there for all."""


class Traffic:
    """An access to memory other than LDS. A wait of the program's own may count it."""


@dataclass(eq=False)
class Activation:
    """One function as one chain of calls enters it, reduced to the steps that matter here."""

    function: Function
    blocks: dict[str, list["Step"]]

    @cached_property
    def has_own_waits(self) -> bool:
        return any(isinstance(step, OwnWait) for step in self.steps())

    def steps(self) -> Iterator["Step"]:
        for step in (step for steps in self.blocks.values() for step in steps):
            yield from step.steps() if isinstance(step, Activation) else [step]


Step = Load | Access | OwnWait | Fence | Barrier | Traffic | Activation


class StepReader:
    """Turns functions into steps. A callee that may be inlined, and whose callers are all known, is followed into."""

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._module = analyses.module
        self._calls_below: dict[Function, float] = {}
        self.owners: dict[Instruction, Function] = {}

    def roots(self) -> list[Function]:
        """The functions that are not followed into, and that hold a load themselves or in a callee that is."""
        found = breadth_first(filter(has_direct_loads, self._module.functions.values()), self._following_into)
        return [function for function in found if not self._is_followed(function)]

    def _following_into(self, function: Function) -> list[Function]:
        return [caller for caller, _ in self._analyses.callers.of(function.name)] if self._is_followed(function) else []

    def _is_followed(self, function: Function) -> bool:
        return self._count_calls(function, 0) <= _MOST_FOLLOWED_CALLS

    def _count_calls(self, function: Function, depth: int) -> float:
        """Infinite for a function that must not be followed, which includes one of each cycle of calls."""
        if function not in self._calls_below:
            self._calls_below[function] = math.inf
            callers = self._analyses.callers
            is_closed = function.is_definition and not function.is_kernel and callers.are_all_known(function)
            if is_closed and "noinline" not in function.attributes and depth < MOST_CALL_DEPTH:
                called = (self._module.functions.get(found.name) for found in function.references if found.called)
                counts = (self._count_calls(one, depth + 1) for one in called if one and one.is_definition)
                if function not in self._recursive and all(
                    matches_parameters(call, function) for _, call in callers.of(function.name)
                ):
                    self._calls_below[function] = 1 + sum(count for count in counts if count <= _MOST_FOLLOWED_CALLS)
        return self._calls_below[function]

    @cached_property
    def _recursive(self) -> set[Function]:
        names = direct_reach(self._module, (), lambda function: ()).recursive
        return {self._module.functions[name] for name in names}

    def activation(self, function: Function, arguments: Mapping[str, Regions], is_root: bool) -> Activation:
        shape = shape_for(Machine(), function.attributes, function.required_sizes) if function.is_kernel else None
        flow, ranges = self._analyses.flow(function), Ranges(self._analyses.facts(function), shape)
        fixed = Invariance(flow, [one.name for one in function.parameters if function.is_kernel], function.is_kernel)
        blocks: dict[str, list[Step]] = {}
        for name in flow.order:
            blocks[name] = []
            for instruction in flow.body.blocks[name].instructions:
                self.owners[instruction] = function
                if instruction.opcode == "ret" and is_root and not function.is_kernel and not function.is_shader:
                    blocks[name].append(Access(instruction, EVERYWHERE, is_in_sight=False))
                elif filled_address(instruction) is not None:
                    blocks[name].append(_load(instruction, ranges, arguments, fixed, function))
                else:
                    blocks[name] += self._steps(instruction, ranges, arguments, fixed)
        return Activation(function, blocks)

    def _steps(
        self, instruction: Instruction, ranges: Ranges, arguments: Mapping[str, Regions], fixed: Invariance
    ) -> Iterator[Step]:
        if instruction.opcode == "fence":
            yield from [Fence(instruction)] * (fence_order(instruction) in ("release", "fence"))
        elif instruction.opcode in ACCESSES or instruction.opcode in CALLS:
            if not instruction.parts.understood:
                yield Access(instruction, EVERYWHERE, is_in_sight=False)
            elif instruction.pointer is None:
                yield from self._call(instruction, ranges, arguments)
            else:
                touched = regions_of(ranges, instruction.pointer, instruction.accessed_type.size, arguments)
                yield Access(instruction, touched, is_fixed=bool(touched) and fixed.holds_for(instruction.pointer))
                yield from [Traffic()] * (instruction.pointer.type.space != types.LDS)

    def _call(self, call: Instruction, ranges: Ranges, arguments: Mapping[str, Regions]) -> Iterator[Step]:
        name, callee = call.callee, self._module.functions.get(call.callee or "")
        pointers = {index: value for index, value in enumerate(call.operands) if value.type.space is not None}
        if wait := _own_wait(call):
            yield wait
        elif whole_barrier_at(ranges.facts.body, call.index):
            yield Barrier()
        elif intrinsic := intrinsic_named(name):
            used = (value for index, value in pointers.items() if intrinsic.role(index) not in _NOT_ACCESSED)
            touched = [regions_of(ranges, value, math.inf, arguments) for value in used]
            if intrinsic.callee_operand is not None:
                yield Access(call, EVERYWHERE, is_in_sight=False)
            elif intrinsic.memory != "none":
                yield Access(call, frozenset().union(*touched))
                yield from [Traffic()] * (intrinsic.synchronisation == "none" and bool(call.operands))
        elif callee is not None and self._is_followed(callee):
            passed = {
                callee.parameters[index].name: regions_of(ranges, value, 1, arguments)
                for index, value in pointers.items()
            }
            yield self.activation(callee, passed, is_root=False)
        elif call.parts.callee is not None and call.parts.callee.kind == "assembly":
            # Assembly must bring its own waits, as llc gives it none either.
            yield Traffic()
        elif is_library_barrier(name):
            yield Fence(call)
        elif effect_of_unseen_call(call, callee).polls:
            is_harmless = not pointers and name is not None and is_library_function_without_lds(name)
            yield Traffic() if is_harmless else Access(call, EVERYWHERE, is_in_sight=False)


def _own_wait(call: Instruction) -> OwnWait | None:
    """None unless the call may wait on `vmcnt`. Of several waits in one piece of assembly, the strictest counts."""
    code, counts = call.parts.callee, list[int | None]()
    if stem_of(call.callee) == WAIT_FOR_COUNTERS and call.operands:
        counts = [vmcnt_of(call.operands[0].integer or 0)]
    elif code is not None and code.kind == "assembly":
        named = zip(inputs_of(code.attributes), call.operands, strict=False)
        constants = {name: value.integer for names, value in named for name in names if value.integer is not None}
        counts = [count for counter, count in waits_in(code.name, constants, _GENERATION) if counter == "vmcnt"]
    most = min([MOST_VMCNT, *(count for count in counts if count is not None)])
    fewest = 0 if None in counts else most
    return OwnWait(fewest, most) if fewest < MOST_VMCNT else None


def _load(
    load: Instruction, ranges: Ranges, arguments: Mapping[str, Regions], fixed: Invariance, function: Function
) -> Load:
    """In every form of the intrinsic, the size follows the LDS address, and the offset is the last operand but one."""
    address = filled_address(load)
    assert address is not None
    size, offset = load.operands[2].integer, load.operands[-2].integer
    # The offset is added to the LDS address as well as to the address that is read.
    extent = math.inf if size is None or offset is None else offset + _WIDEST_WAVE * direct_load_stride(size)
    filled = regions_of(ranges, address, extent, arguments)
    filled = frozenset(region._replace(low=region.low + min(offset or 0, 0)) for region in filled)
    place = (function if address.kind == "local" else None, address.identity, offset)
    return Load(load, filled, place if fixed.holds_for(address) else None)
