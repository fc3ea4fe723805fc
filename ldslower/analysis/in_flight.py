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

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from ldslower.amdgpu.counters import MOST_VMCNT
from ldslower.analysis.claims import are_apart_by_scopes
from ldslower.analysis.load_steps import Access, Activation, Barrier, Fence, Load, OwnWait, Step, StepReader, Traffic
from ldslower.analysis.module import Analyses
from ldslower.analysis.regions import meet, starts_inside
from ldslower.formats.records import WAITED_FOR
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction


class _Flight(NamedTuple):
    """What is known of one load that may be unfinished."""

    fewest: int
    most: int
    """These two bound the operations that were issued after it."""
    served: frozenset[Access]
    """The accesses that the program's own waits have made safe beside it."""

    def joined(self, other: "_Flight") -> "_Flight":
        return _Flight(min(self.fewest, other.fewest), max(self.most, other.most), self.served & other.served)

    def older(self) -> "_Flight":
        return _Flight(min(self.fewest + 1, MOST_VMCNT - 1), min(self.most + 1, MOST_VMCNT), self.served)


@dataclass(frozen=True)
class _State:
    """What holds at one place, over all paths to it."""

    in_flight: Mapping[Load, _Flight] = field(default_factory=dict)
    waited_for: frozenset[Access] = frozenset()
    """The accesses for whose bytes the program has waited itself."""
    waited_for_by_some: frozenset[Access] = frozenset()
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


class Wait(NamedTuple):
    """One that must be added."""

    vmcnt: int = MOST_VMCNT
    for_lds: bool = False


def needed_waits(analyses: Analyses, unchanged: Container[str]) -> dict[Function, dict[Instruction, Wait]]:
    """By the instruction before which each must stand. `unchanged` are the kernels that keep LLVM's layout."""
    reader, waits = StepReader(analyses), defaultdict[Instruction, Wait](Wait)
    for function in reader.roots():
        _Search(analyses, reader.activation(function, {}, is_root=True), waits).run(function.name in unchanged)
    found: dict[Function, dict[Instruction, Wait]] = {}
    for instruction in sorted(waits, key=lambda instruction: instruction.start):
        found.setdefault(reader.owners[instruction], {})[instruction] = waits[instruction]
    return found


class _Search:
    """Carries the loads in flight through one function and its followed callees, until nothing changes."""

    def __init__(self, analyses: Analyses, root: Activation, waits: defaultdict[Instruction, Wait]) -> None:
        self._analyses = analyses
        self._root = root
        self._waits = waits
        steps = list(root.steps())
        self._has_own_waits = root.has_own_waits
        self._is_pipelined = any(isinstance(step, OwnWait) and step.most for step in steps)
        self._orders_reads = False
        self._loads = [step for step in steps if isinstance(step, Load)]
        self._accesses = [step for step in steps if isinstance(step, Access) and step.is_in_sight and step.bytes]
        self._before: dict[Activation, dict[str, _State]] = defaultdict(dict)
        self._returned: dict[Activation, _State] = {}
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

    def _through(self, activation: Activation, start: _State) -> _State:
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

    def _after(self, step: Step, state: _State) -> _State:
        flights = state.in_flight
        if isinstance(step, Activation):
            return self._after_call(step, state)
        if isinstance(step, Load):
            return self._after_load(step, state)
        if isinstance(step, Traffic):
            return replace(state, in_flight={load: one._replace(most=MOST_VMCNT) for load, one in flights.items()})
        if isinstance(step, OwnWait):
            return self._after_own_wait(step, state)
        if isinstance(step, Barrier):
            return replace(state, in_flight=self._serving(state, state.waited_for_by_some))
        if isinstance(step, Fence):
            # Other waves may read the bytes after it. llc 22 waits here, and llc 19 does not.
            state = state if self._has_own_waits or not flights else self._wait(step.instruction, 0, state)
            return replace(state, has_read=False)
        if counts := [flight.fewest for load, flight in flights.items() if self._must_wait(step, load, flight)]:
            state = self._wait(step.instruction, min(counts), state)
        if not step.may_read_lds:
            return state
        return replace(self._wait_for_lds(step.instruction, state) if state.has_global_load else state, has_read=True)

    def _after_call(self, callee: Activation, state: _State) -> _State:
        """A callee's attributes may let the optimiser move or drop the call, so our waits in it do not count here."""
        after = self._through(callee, state)
        return after if callee.has_own_waits else replace(after, in_flight={**state.in_flight, **after.in_flight})

    def _after_load(self, load: Load, state: _State) -> _State:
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

    def _after_own_wait(self, wait: OwnWait, state: _State) -> _State:
        meant = {load: self._filled_by(load) for load, one in state.in_flight.items() if one.most >= wait.fewest}
        served = frozenset[Access]().union(*meant.values())
        flights = self._serving(state, served)
        flights.update((load, flights[load]._replace(served=flights[load].served | meant[load])) for load in meant)
        waited, by_some = state.waited_for | served, state.waited_for_by_some | served
        return replace(state, in_flight=flights, waited_for=waited, waited_for_by_some=by_some).after_wait(wait.most)

    def _serving(self, state: _State, accesses: frozenset[Access]) -> dict[Load, _Flight]:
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

    def _must_wait(self, access: Access, load: Load, flight: _Flight) -> bool:
        if not meet(access.bytes, load.bytes):
            return False
        if not (self._has_own_waits and access.is_in_sight):
            return True
        is_trusted = access in flight.served or are_apart_by_scopes(access.instruction, load.instruction)
        self._is_pipelined |= is_trusted
        return not is_trusted

    def _find_filled_by(self, load: Load) -> frozenset[Access]:
        return frozenset(one for one in self._accesses if meet(one.bytes, load.bytes))

    def _find_maybe_beside(self, load: Load) -> frozenset[Access]:
        """The accesses that can be to another part of the array than the one that this load fills."""
        if load.place is None:
            return self._filled_by(load)
        elsewhere = (self._filled_by(other) for other in self._loads if other.place != load.place)
        return frozenset(
            one
            for one in self._filled_by(load).intersection(frozenset[Access]().union(*elsewhere))
            if not (one.is_fixed and starts_inside(one.bytes, load.bytes))
        )
