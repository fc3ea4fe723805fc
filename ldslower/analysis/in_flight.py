"""Finds where a wave must wait for its direct-to-LDS loads, and for what count.

llc is meant to add these waits, but it decides by alias metadata, and loses them in many ways. So we rely on it for
none. The rule is: wherever a load may be in flight and the next instruction may touch its bytes, the IR gets a wait.
Code that is not in sight may touch any byte, so a wave also waits before it calls such code or returns to it.

The count of the wait is the fewest direct loads that are issued after the one in question, on any path. Loads finish
in order, so with at most that many unfinished, this one is done. Other memory operations in between only make the wait
stricter. No pass can reorder two direct loads, since both write memory in the IR and both read `m0` in machine code.

A kernel that pipelines its loads through one array reads one part while it fills another, and which part is which
changes from trip to trip. Its own waits are taken at their word, as its barriers are. An access gets no wait from us
for a load if, on every path on which that load is in flight, the kernel has waited for one that may have filled the
access's bytes. Nor does it if the kernel has waits, and its alias scopes set the two apart. llc judges such an access
as it would without us.

llc 22 also counts a `global_load_lds` towards `lgkmcnt`, which the hardware does not, and then waits too little for an
LDS read that was issued before it. So a wait for LDS stands between such a load and a read, in either order: before the
load it ends the read, and after it keeps the read from moving up. Only a kernel that pipelines its loads and keeps
LLVM's layout goes without, since it gets the very code that its author has tuned.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from ldslower.amdgpu.banks import direct_load_stride
from ldslower.amdgpu.counters import MOST_VMCNT
from ldslower.amdgpu.intrinsics import intrinsic_named, is_library_barrier
from ldslower.amdgpu.libraries import is_library_function_without_lds
from ldslower.amdgpu.target import Machine, shape_for
from ldslower.analysis.barriers import (
    effect_of_unseen_call,
    fence_order,
    may_wait_for_vmcnt,
    waited_vmcnt,
    whole_barrier_at,
)
from ldslower.analysis.bounds import Ranges
from ldslower.analysis.claims import are_apart_by_scopes
from ldslower.analysis.instructions import filled_address, has_direct_loads, matches_parameters
from ldslower.analysis.invariance import Invariance
from ldslower.analysis.module import Analyses
from ldslower.analysis.regions import EVERYWHERE, Regions, meet, regions_of, starts_inside
from ldslower.callgraph.local import MOST_CALL_DEPTH, direct_reach
from ldslower.formats.records import WAITED_FOR
from ldslower.graphs import breadth_first
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, CALLS, Instruction

_MOST_FOLLOWED_CALLS = 200
"""A function whose calls, and their calls, are more than this is not followed into."""
_WIDEST_WAVE = 64
_NOT_ACCESSED = ("marker", "note", "derive")


@dataclass(eq=False)
class _Load:
    instruction: Instruction
    bytes: Regions
    place: object
    """Equal for the loads that always fill the very same bytes. None if this one's address varies."""


@dataclass(eq=False)
class _Access:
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


class _OwnWait(NamedTuple):
    """One of the program's own, with the bounds of its count. They differ where the count cannot be read."""

    fewest: int
    most: int


class _Fence(NamedTuple):
    instruction: Instruction


class _Barrier:
    """The waves meet, so what one of them has waited for is there for all."""


class _Traffic:
    """An access to memory other than LDS. A wait of the program's own may count it."""


class _Flight(NamedTuple):
    """What is known of one load that may be unfinished."""

    fewest: int
    most: int
    """These two bound the operations that were issued after it."""
    served: frozenset[_Access]
    """The accesses that the program's own waits have made safe beside it."""

    def joined(self, other: "_Flight") -> "_Flight":
        return _Flight(min(self.fewest, other.fewest), max(self.most, other.most), self.served & other.served)

    def older(self) -> "_Flight":
        return _Flight(min(self.fewest + 1, MOST_VMCNT - 1), min(self.most + 1, MOST_VMCNT), self.served)


@dataclass(frozen=True)
class _State:
    """What holds at one place, over all paths to it."""

    in_flight: Mapping[_Load, _Flight] = field(default_factory=dict)
    waited_for: frozenset[_Access] = frozenset()
    """The accesses for whose bytes the program has waited itself."""
    waited_for_by_some: frozenset[_Access] = frozenset()
    """The same, on some path. A kernel may leave the loads and their waits to some of its waves."""
    has_read: bool = False
    """Might a read of LDS be unfinished?"""
    has_global_load: bool = False
    """Might a `global_load_lds` have been issued since the last wait?"""

    def joined(self, other: "_State") -> "_State":
        flights = dict(self.in_flight)
        for load, flight in other.in_flight.items():
            flights[load] = flight.joined(flights.get(load, flight))
        by_some = self.waited_for_by_some | other.waited_for_by_some
        flags = self.has_read or other.has_read, self.has_global_load or other.has_global_load
        return _State(flights, self.waited_for & other.waited_for, by_some, *flags)

    def after_wait(self, count: int) -> "_State":
        flights = {load: flight for load, flight in self.in_flight.items() if flight.fewest < count}
        return replace(self, in_flight=flights, has_global_load=False)


@dataclass(eq=False)
class _Activation:
    """One function as one chain of calls enters it, reduced to the steps that matter here."""

    function: Function
    blocks: dict[str, list["_Step"]]

    @cached_property
    def has_own_waits(self) -> bool:
        return any(isinstance(step, _OwnWait) for step in self.steps())

    def steps(self) -> Iterator["_Step"]:
        for step in (step for steps in self.blocks.values() for step in steps):
            yield from step.steps() if isinstance(step, _Activation) else [step]


_Step = _Load | _Access | _OwnWait | _Fence | _Barrier | _Traffic | _Activation


class Wait(NamedTuple):
    """One that must be added."""

    vmcnt: int = MOST_VMCNT
    for_lds: bool = False


def needed_waits(analyses: Analyses, unchanged: Container[str]) -> dict[Function, dict[Instruction, Wait]]:
    """By the instruction before which each must stand. `unchanged` are the kernels that keep LLVM's layout."""
    reader, waits = _Reader(analyses), defaultdict[Instruction, Wait](Wait)
    for function in reader.roots():
        _Search(analyses, reader.activation(function, {}, is_root=True), waits).run(function.name in unchanged)
    found: dict[Function, dict[Instruction, Wait]] = {}
    for instruction in sorted(waits, key=lambda instruction: instruction.start):
        found.setdefault(reader.owners[instruction], {})[instruction] = waits[instruction]
    return found


class _Reader:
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

    def activation(self, function: Function, arguments: Mapping[str, Regions], is_root: bool) -> _Activation:
        shape = shape_for(Machine(), function.attributes, function.required_sizes) if function.is_kernel else None
        flow, ranges = self._analyses.flow(function), Ranges(self._analyses.facts(function), shape)
        fixed = Invariance(flow, [one.name for one in function.parameters if function.is_kernel], function.is_kernel)
        blocks: dict[str, list[_Step]] = {}
        for name in flow.order:
            blocks[name] = []
            for instruction in flow.body.blocks[name].instructions:
                self.owners[instruction] = function
                if instruction.opcode == "ret" and is_root and not function.is_kernel and not function.is_shader:
                    blocks[name].append(_Access(instruction, EVERYWHERE, is_in_sight=False))
                elif filled_address(instruction) is not None:
                    blocks[name].append(_load(instruction, ranges, arguments, fixed, function))
                else:
                    blocks[name] += self._steps(instruction, ranges, arguments, fixed)
        return _Activation(function, blocks)

    def _steps(
        self, instruction: Instruction, ranges: Ranges, arguments: Mapping[str, Regions], fixed: Invariance
    ) -> Iterator[_Step]:
        if instruction.opcode == "fence":
            yield from [_Fence(instruction)] * (fence_order(instruction) in ("release", "fence"))
        elif instruction.opcode in ACCESSES or instruction.opcode in CALLS:
            if not instruction.parts.understood:
                yield _Access(instruction, EVERYWHERE, is_in_sight=False)
            elif instruction.pointer is None:
                yield from self._call(instruction, ranges, arguments)
            else:
                touched = regions_of(ranges, instruction.pointer, instruction.accessed_type.size, arguments)
                yield _Access(instruction, touched, is_fixed=bool(touched) and fixed.holds_for(instruction.pointer))
                yield from [_Traffic()] * (instruction.pointer.type.space != types.LDS)

    def _call(self, call: Instruction, ranges: Ranges, arguments: Mapping[str, Regions]) -> Iterator[_Step]:
        name, callee = call.callee, self._module.functions.get(call.callee or "")
        pointers = {index: value for index, value in enumerate(call.operands) if value.type.space is not None}
        if (count := waited_vmcnt(call)) is not None:
            yield _OwnWait(count, count)
        elif may_wait_for_vmcnt(call):
            yield _OwnWait(0, MOST_VMCNT)
        elif whole_barrier_at(ranges.facts.body, call.index):
            yield _Barrier()
        elif intrinsic := intrinsic_named(name):
            used = (value for index, value in pointers.items() if intrinsic.role(index) not in _NOT_ACCESSED)
            touched = [regions_of(ranges, value, math.inf, arguments) for value in used]
            if intrinsic.callee_operand is not None:
                yield _Access(call, EVERYWHERE, is_in_sight=False)
            elif intrinsic.memory != "none":
                yield _Access(call, frozenset().union(*touched))
                yield from [_Traffic()] * (intrinsic.synchronisation == "none" and bool(call.operands))
        elif callee is not None and self._is_followed(callee):
            passed = {
                callee.parameters[index].name: regions_of(ranges, value, 1, arguments)
                for index, value in pointers.items()
            }
            yield self.activation(callee, passed, is_root=False)
        elif call.parts.callee is not None and call.parts.callee.kind == "assembly":
            # Assembly must bring its own waits, as llc gives it none either.
            yield _Traffic()
        elif is_library_barrier(name):
            yield _Fence(call)
        elif effect_of_unseen_call(call, callee).polls:
            is_harmless = not pointers and name is not None and is_library_function_without_lds(name)
            yield _Traffic() if is_harmless else _Access(call, EVERYWHERE, is_in_sight=False)


def _load(
    load: Instruction, ranges: Ranges, arguments: Mapping[str, Regions], fixed: Invariance, function: Function
) -> _Load:
    """In every form of the intrinsic, the size follows the LDS address, and the offset is the last operand but one."""
    address = filled_address(load)
    assert address is not None
    size, offset = load.operands[2].integer, load.operands[-2].integer
    # The offset is added to the LDS address as well as to the address that is read.
    extent = math.inf if size is None or offset is None else offset + _WIDEST_WAVE * direct_load_stride(size)
    filled = regions_of(ranges, address, extent, arguments)
    filled = frozenset(region._replace(low=region.low + min(offset or 0, 0)) for region in filled)
    place = (function if address.kind == "local" else None, address.identity, offset)
    return _Load(load, filled, place if fixed.holds_for(address) else None)


class _Search:
    """Carries the loads in flight through one function and its followed callees, until nothing changes."""

    def __init__(self, analyses: Analyses, root: _Activation, waits: defaultdict[Instruction, Wait]) -> None:
        self._analyses = analyses
        self._root = root
        self._waits = waits
        steps = list(root.steps())
        self._has_own_waits = root.has_own_waits
        self._is_pipelined = any(isinstance(step, _OwnWait) and step.most for step in steps)
        self._orders_reads = False
        self._loads = [step for step in steps if isinstance(step, _Load)]
        self._accesses = [step for step in steps if isinstance(step, _Access) and step.is_in_sight and step.bytes]
        self._before: dict[_Activation, dict[str, _State]] = defaultdict(dict)
        self._returned: dict[_Activation, _State] = {}
        self._filled_by = cache(self._find_filled_by)
        self._maybe_beside = cache(self._find_maybe_beside)

    def run(self, is_unchanged: bool) -> None:
        """The first pass also finds out whether the kernel pipelines its loads."""
        if all(load.instruction.attachment(WAITED_FOR) for load in self._loads):
            return
        start = _State(has_read=not self._root.function.is_kernel)
        self._through(self._root, start)
        if not (is_unchanged and self._is_pipelined):
            self._orders_reads = True
            self._before.clear()
            self._returned.clear()
            self._through(self._root, start)

    def _through(self, activation: _Activation, start: _State) -> _State:
        """Gives the state at the function's returns. Each visit goes on from what the earlier ones found."""
        flow, before, changed = self._analyses.flow(activation.function), self._before[activation], set[str]()

        def enter(block: str, state: _State) -> None:
            joined = before[block].joined(state) if block in before else state
            if before.get(block) != joined:
                before[block] = joined
                changed.add(block)

        enter(flow.entry, start)
        while changed:
            for name in (name for name in flow.order if name in changed):
                changed.discard(name)
                state = before[name]
                for step in activation.blocks[name]:
                    state = self._after(step, state)
                for successor in flow.successors[name]:
                    enter(successor, state)
                if flow.terminator(name).opcode == "ret":
                    self._returned[activation] = state.joined(self._returned.get(activation, state))
        return self._returned.get(activation, start)

    def _after(self, step: _Step, state: _State) -> _State:
        flights = state.in_flight
        if isinstance(step, _Activation):
            return self._after_call(step, state)
        if isinstance(step, _Load):
            return self._after_load(step, state)
        if isinstance(step, _Traffic):
            return replace(state, in_flight={load: one._replace(most=MOST_VMCNT) for load, one in flights.items()})
        if isinstance(step, _OwnWait):
            return self._after_own_wait(step, state)
        if isinstance(step, _Barrier):
            return replace(state, in_flight=self._serving(state, state.waited_for_by_some))
        if isinstance(step, _Fence):
            # Other waves may read the bytes after it. llc 22 waits here, and llc 19 does not.
            state = state if self._has_own_waits or not flights else self._wait(step.instruction, 0, state)
            return replace(state, has_read=False)
        if counts := [flight.fewest for load, flight in flights.items() if self._must_wait(step, load, flight)]:
            state = self._wait(step.instruction, min(counts), state)
        if not step.may_read_lds:
            return state
        return replace(self._wait_for_lds(step.instruction, state) if state.has_global_load else state, has_read=True)

    def _after_call(self, callee: _Activation, state: _State) -> _State:
        """A callee's attributes may let the optimiser move or drop the call, so our waits in it do not count here."""
        after = self._through(callee, state)
        return after if callee.has_own_waits else replace(after, in_flight={**state.in_flight, **after.in_flight})

    def _after_load(self, load: _Load, state: _State) -> _State:
        flights = {one: flight.older() for one, flight in state.in_flight.items()}
        if load.instruction.attachment(WAITED_FOR) is not None:
            # An earlier run has stated its waits.
            return replace(state, in_flight=flights)
        if load.instruction.operands[0].type.space == types.GLOBAL and self._orders_reads:
            state = self._wait_for_lds(load.instruction, state) if state.has_read else state
            state = replace(state, has_global_load=True)
        # A wait may be meant for what the same instruction loaded on an earlier trip, into other bytes.
        most = flights[load].most if load in flights and load.place is None else 0
        return replace(
            state, in_flight={**flights, load: _Flight(0, most, state.waited_for & self._maybe_beside(load))}
        )

    def _after_own_wait(self, wait: _OwnWait, state: _State) -> _State:
        meant = {load: self._filled_by(load) for load, one in state.in_flight.items() if one.most >= wait.fewest}
        served = frozenset[_Access]().union(*meant.values())
        flights = self._serving(state, served)
        flights.update((load, flights[load]._replace(served=flights[load].served | meant[load])) for load in meant)
        waited, by_some = state.waited_for | served, state.waited_for_by_some | served
        return replace(state, in_flight=flights, waited_for=waited, waited_for_by_some=by_some).after_wait(wait.most)

    def _serving(self, state: _State, accesses: frozenset[_Access]) -> dict[_Load, _Flight]:
        return {
            load: flight._replace(served=flight.served | accesses & self._maybe_beside(load))
            for load, flight in state.in_flight.items()
        }

    def _wait(self, instruction: Instruction, count: int, state: _State) -> _State:
        self._waits[instruction] = self._waits[instruction]._replace(vmcnt=min(count, self._waits[instruction].vmcnt))
        return state.after_wait(count)

    def _wait_for_lds(self, instruction: Instruction, state: _State) -> _State:
        self._waits[instruction] = self._waits[instruction]._replace(for_lds=True)
        return replace(state, has_read=False, has_global_load=False)

    def _must_wait(self, access: _Access, load: _Load, flight: _Flight) -> bool:
        if not meet(access.bytes, load.bytes):
            return False
        if not (self._has_own_waits and access.is_in_sight):
            return True
        is_trusted = access in flight.served or are_apart_by_scopes(access.instruction, load.instruction)
        self._is_pipelined |= is_trusted
        return not is_trusted

    def _find_filled_by(self, load: _Load) -> frozenset[_Access]:
        return frozenset(one for one in self._accesses if meet(one.bytes, load.bytes))

    def _find_maybe_beside(self, load: _Load) -> frozenset[_Access]:
        """The accesses that can be to another part of the array than the one that this load fills."""
        if load.place is None:
            return self._filled_by(load)
        elsewhere = (self._filled_by(other) for other in self._loads if other.place != load.place)
        return frozenset(
            one
            for one in self._filled_by(load).intersection(frozenset[_Access]().union(*elsewhere))
            if not (one.is_fixed and starts_inside(one.bytes, load.bytes))
        )
