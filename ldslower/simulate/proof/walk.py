"""Follows all paths of one group through a kernel. The package's docstring has the argument."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.target import processor_named
from ldslower.analysis.control import EXIT
from ldslower.analysis.instructions import is_pure
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value
from ldslower.simulate.events import Site
from ldslower.simulate.lanes import Mask
from ldslower.simulate.proof import facts, operations, waits
from ldslower.simulate.proof.doubts import Budget, UndecidedError
from ldslower.simulate.proof.facts import POISON, UNKNOWN, Fact, width_of
from ldslower.simulate.proof.footprints import Footprints
from ldslower.simulate.proof.phases import Comparer, Phase
from ldslower.simulate.proof.slices import Slice
from ldslower.simulate.proof.steps import Action, is_compared_like_a_plain_load
from ldslower.simulate.proof.surroundings import Surroundings

_RESULT = ""
"""The name under which a path brings a function's result to its end."""
_MOST_NARROWING_DEPTH = 4
_SPAN_WORK = 3


class Patience(NamedTuple):
    """How long a loop is followed trip by trip, before its values are widened. Any choice is sound."""

    known_trips: int
    unknown_trips: int
    """For a loop that some work-item may or may not have left."""
    work: int
    period: int
    """A trip is widened against the one so many before it. With 2, a double buffer's two halves stay distinct."""


class Path(msgspec.Struct):
    """Work-items that may be at one place. Paths that are apart in one real run have the same `phase` object."""

    mask: Mask
    values: dict[str, Fact]
    phase: Phase
    is_apart: bool = False
    has_acted: bool = False
    """Has it made an access since it was last together?"""


@dataclass(slots=True)
class _Loop:
    """One entry into a loop."""

    entry: dict[str, Fact]
    work_before: int
    trips: list[Path] = field(default_factory=list)
    """How each began, with only the phis for values."""
    is_unknown: bool = False
    was_left: bool = False


@dataclass(slots=True)
class _Frame:
    """One call of a function."""

    code: Slice
    calls: Site
    is_apart: bool
    is_last: bool
    """Does nothing act on LDS after it returns?"""
    waiting: dict[tuple[int, int], tuple[str, list[Path]]] = field(default_factory=dict)
    loops: dict[str, _Loop] = field(default_factory=dict)

    def paths(self) -> Iterator[Path]:
        return (path for _, paths in self.waiting.values() for path in paths)


class Walk:
    """`run` returns if the kernel is free of races, and raises `UndecidedError` otherwise."""

    def __init__(
        self, world: Surroundings, slice_of: Callable[[Function, bool], Slice], patience: Patience, budget: Budget
    ) -> None:
        self.has_widened = False
        self._world, self._slice_of, self._patience, self._budget = world, slice_of, patience, budget
        self._footprints, self._comparer = Footprints(world.waves), Comparer(budget)
        self._generation = processor_named(world.group.processor).generation

    def run(self, kernel: Function) -> None:
        frame = _Frame(self._slice_of(kernel, False), (), is_apart=False, is_last=True)
        self._call(frame, Path(self._world.everyone, {}, Phase()), self._world.arguments())

    def _call(self, frame: _Frame, caller: Path, arguments: list[Fact]) -> Path | None:
        """The path that returns; None if none does, or none that matters."""
        code, function = frame.code, frame.code.flow.body.function
        if code.side_entry:
            raise UndecidedError("instruction", (code.side_entry, *frame.calls))
        values = {parameter.name: fact for parameter, fact in zip(function.parameters, arguments, strict=True)}
        frame.waiting[0, 0] = code.flow.entry, [replace(caller, values=values)]
        while frame.waiting:
            priority = min(frame.waiting)
            name, arrivals = frame.waiting.pop(priority)
            path = self._merged(frame, arrivals)
            if name == EXIT:
                return path
            self._budget.spend(len(arrivals) + len(code.block(name).phis), (code.block(name).last, *frame.calls))
            if name in code.schedule.loops and not self._begins_trip(frame, name, path, priority[0] % 2 == 1):
                continue
            if self._steps(frame, name, path):
                self._leave(frame, name, path)
        return None

    def _merged(self, frame: _Frame, arrivals: list[Path]) -> Path:
        """The work-items are together again when no path that has parted from these is waiting anywhere else."""
        path, *others = arrivals
        for other in others:
            widths = frame.code.widths
            path.values = {
                name: facts.joined(fact, path.mask, other.values[name], other.mask, widths.get(name, 0))
                for name, fact in path.values.items()
                if name in other.values
            }
            path.mask, path.has_acted = path.mask | other.mask, path.has_acted or other.has_acted
            if (phase := other.phase) is not path.phase:
                path.phase.absorb(phase)
                for each in (*others, *frame.paths()):
                    each.phase = path.phase if each.phase is phase else each.phase
        path.is_apart = frame.is_apart or any(other.phase is path.phase for other in frame.paths())
        path.has_acted &= path.is_apart
        return path

    def _begins_trip(self, frame: _Frame, header: str, path: Path, is_next_trip: bool) -> bool:
        """False if an earlier trip covers this one."""
        block, widths, patience = frame.code.block(header), frame.code.widths, self._patience
        phis = {name: path.values[name] for name in (phi.name or "" for phi in block.phis)}
        if not is_next_trip:
            frame.loops[header] = _Loop(dict(path.values), self._budget.spent)
        loop = frame.loops[header]
        most = patience.unknown_trips if loop.is_unknown else patience.known_trips
        is_long = len(loop.trips) > most or self._budget.spent - loop.work_before > patience.work
        if is_long and len(loop.trips) >= patience.period:
            earlier, self.has_widened = loop.trips[-patience.period].values, True
            phis = {name: facts.widened(earlier[name], fact, path.mask, widths[name]) for name, fact in phis.items()}
        for trip in loop.trips[-max(patience.period, 4) :]:
            if _covers(trip, path) and all(
                facts.covers(trip.values[name], fact, path.mask, widths[name]) for name, fact in phis.items()
            ):
                if path.has_acted and not loop.was_left:
                    # These work-items stay for ever, while the others go on.
                    raise UndecidedError("barrier", (block.last, *frame.calls))
                return False
        loop.trips.append(replace(path, values=phis, phase=path.phase.copy()))
        # What a branch has taught about a value from outside the loop is not compared, so it must not be used either.
        path.values = loop.entry | phis
        return True

    def _fact(self, path: Path, value: Value) -> Fact:
        return path.values.get(value.name, UNKNOWN) if value.kind == "local" else self._world.constant(value)

    def _steps(self, frame: _Frame, name: str, path: Path) -> bool:
        """False if the path ends in a call."""
        code, steps = frame.code, frame.code.block(name).steps
        for instruction in steps:
            site, action, result = (instruction, *frame.calls), code.actions.get(instruction), None
            if action and action.callee:
                if (result := self._enter(frame, path, site, action.callee)) is None:
                    return False
            elif action:
                self._act(frame, path, site, action)
            if instruction in code.needed:
                result = result or self._result(code, path, instruction)
                path.values[instruction.name or ""] = result.varying() if path.is_apart else result
            self._budget.spend(_SPAN_WORK if result and result.span else 1, site)
        return True

    def _enter(self, frame: _Frame, path: Path, site: Site, callee: Function) -> Fact | None:
        call, code = site[0], frame.code
        if len(site) > MOST_CALL_DEPTH:
            raise UndecidedError("call", site)
        steps = code.block(call.block).steps
        is_last = frame.is_last and not path.is_apart and code.ahead.isdisjoint(code.flow.successors[call.block])
        is_last = is_last and not any(one in code.acting for one in steps[steps.index(call) + 1 :])
        inner = _Frame(self._slice_of(callee, call in code.needed), site, path.is_apart, is_last)
        if (back := self._call(inner, path, [self._fact(path, value) for value in call.operands])) is None:
            if path.is_apart:
                # It may have made accesses, and then never return.
                raise UndecidedError("call", site)
            return None
        path.mask, path.phase, path.has_acted = back.mask, back.phase, back.has_acted
        return back.values.get(_RESULT, UNKNOWN)

    def _act(self, frame: _Frame, path: Path, site: Site, action: Action) -> None:
        if action.refusal:
            raise UndecidedError(action.refusal, site)
        if path.is_apart and "barrier" in action.orders:
            raise UndecidedError("barrier", site)
        orders = () if path.is_apart else action.orders
        if orders == ("barrier",) and waits.follows_a_wait(site[0], frame.code, self._generation):
            orders = "release", "barrier", "acquire"
        for order in orders:
            path.phase.advance(order)
        if action.is_wait and not path.is_apart:
            waits.apply(site, path.phase, self._generation)
        if action.is_copy and not path.is_apart:
            path.phase.count(copies=1)
        for touch in action.touches:
            pointer, path.has_acted = self._fact(path, touch.pointer), path.is_apart
            size = touch.size if isinstance(touch.size, int) else self._fact(path, touch.size)
            is_one_value = bool(touch.stored and pointer.is_shared and self._fact(path, touch.stored).is_shared)
            if action.is_copy and isinstance(size, int):
                pointer = self._world.lane_addresses(site[0], pointer, size, path.mask)
            for footprint in self._footprints.of(site, touch, pointer, size, path.mask):
                if action.is_copy:
                    self._comparer.start(footprint, path.phase)
                else:
                    self._comparer.add(footprint, path.phase, is_one_value)

    def _result(self, code: Slice, path: Path, instruction: Instruction) -> Fact:
        opcode, parts = instruction.opcode, instruction.parts
        operands = [self._fact(path, value) for value in code.inputs(instruction)]
        if compute := code.computes.get(instruction):
            return compute(operands, path.mask)
        if not parts.understood:
            return UNKNOWN
        if opcode == "load":
            is_plain = is_compared_like_a_plain_load(instruction)
            return self._world.load(instruction, operands[0]) if is_plain else UNKNOWN
        if opcode == "call" and (known := self._world.builtin(instruction, operands, path.mask, not path.is_apart)):
            return known
        if not is_pure(instruction):
            return UNKNOWN
        name, flags = (intrinsics.stem_of(instruction.callee), ()) if opcode == "call" else (opcode, parts.flags)
        compute = operations.operation(name, parts.operands, parts.type, flags, instruction in code.frozen)
        code.computes[instruction] = compute
        return compute(operands, path.mask)

    def _leave(self, frame: _Frame, name: str, path: Path) -> None:
        code, block = frame.code, frame.code.block(name)
        last, successors = block.last, code.flow.successors[name]
        if last.opcode == "ret":
            targets = {EXIT: path.mask}
        elif block.shortcut is not None:
            targets = {block.shortcut: path.mask}
        else:
            targets = self._targets(path, last) if len(successors) > 1 else dict.fromkeys(successors, path.mask)
        if len(targets) > 1 and sum(map(np.count_nonzero, targets.values())) > np.count_nonzero(path.mask):
            for header in code.schedule.around[name]:
                frame.loops[header].is_unknown |= not code.schedule.loops[header].issuperset(targets)
        if frame.is_last and path.phase.flights and not code.ahead.issuperset(targets):
            raise UndecidedError("copy", next(iter(path.phase.flights)).site)
        # Work-items that have made an access alone may make it after the others' barriers, so they keep those apart.
        if frame.is_last and not path.has_acted:
            targets = {target: mask for target, mask in targets.items() if target in code.ahead}
        if len(targets) > 1 and not self._fact(path, last.operands[0]).is_shared:
            path.is_apart = True
        for number, (target, mask) in enumerate(targets.items()):
            phase = path.phase if path.is_apart or not number else path.phase.copy()
            going = replace(path, mask=mask, values=dict(path.values), phase=phase)
            if last.opcode == "br" and len(set(successors)) > 1 and block.shortcut is None:
                self._narrow(code, going, last.operands[0], target == last.parts.labels[0].name, _MOST_NARROWING_DEPTH)
            self._go(frame, name, target, going)

    def _targets(self, path: Path, last: Instruction) -> dict[str, Mask]:
        condition, labels = self._fact(path, last.operands[0]), [label.name for label in last.parts.labels]
        if last.opcode == "br":
            found = list(zip(labels, operations.sides(condition, path.mask), strict=True))
        else:
            found, rest = [], path.mask
            compare = operations.operation("icmp", last.operands, types.I1, ("eq",))
            for label, case in zip(labels[1:], last.operands[1:], strict=True):
                if rest.any():
                    taken, rest = operations.sides(compare([condition, self._fact(path, case)], rest), rest)
                    found.append((label, taken))
            found.append((labels[0], rest))
        targets: dict[str, Mask] = {}
        for label, mask in found:
            if mask.any():
                targets[label] = targets[label] | mask if label in targets else mask
        return targets

    def _narrow(self, code: Slice, path: Path, condition: Value, holds: bool, depth: int) -> None:
        """Uses that a condition holds, or does not, for all work-items of a path."""
        source = code.flow.body.definitions.get(condition.name) if condition.kind == "local" else None
        if source is None or not depth or not source.parts.understood or self._fact(path, condition).bits is not None:
            return
        operands = source.operands
        if source.opcode == "icmp" and operands[0].type.kind == "integer" and width_of(operands[0].type):
            left, right = (self._fact(path, value) for value in operands)
            for value, fact in zip(operands, operations.narrowed(source, holds, left, right, path.mask), strict=True):
                if value.kind == "local" and value.name in path.values:
                    path.values[value.name] = fact
        elif source.opcode == ("and" if holds else "or"):
            for value in operands:
                self._narrow(code, path, value, holds, depth - 1)
        elif source.opcode == "select" and operands[1 + holds].integer == int(not holds):
            for value in (operands[0], operands[2 - holds]):
                self._narrow(code, path, value, holds, depth - 1)

    def _go(self, frame: _Frame, source: str, target: str, path: Path) -> None:
        code, schedule = frame.code, frame.code.schedule
        if target == EXIT:
            priority = 2 * len(schedule.order), 0
            last = code.block(source).last
            incoming = {_RESULT: last.operands[0]} if last.opcode == "ret" and code.inputs(last) else {}
        else:
            priority = schedule.priority(source, target)
            incoming = {phi.name or "": _incoming(phi, source) for phi in code.block(target).phis}
        values = {name: path.values[name] for name in code.live[target] if name in path.values}
        for name, value in incoming.items():
            fact = self._fact(path, value)
            if fact is POISON and (target == EXIT or code.flow.body.definitions[name] in code.frozen):
                fact = UNKNOWN
            is_new = fact.is_shared and not fact.is_uniform
            values[name] = fact.varying() if path.is_apart else replace(fact, is_uniform=True) if is_new else fact
            code.widths[name] = width_of(value.type)
        for header in schedule.around[source]:
            frame.loops[header].was_left |= target not in schedule.loops[header]
        path.values = values
        frame.waiting.setdefault(priority, (target, []))[1].append(path)


def _incoming(phi: Instruction, source: str) -> Value:
    return next(value for value, label in zip(phi.operands, phi.parts.labels, strict=True) if label.name == source)


def _covers(old: Path, new: Path) -> bool:
    """For all but the values."""
    if (old.is_apart, old.has_acted) != (new.is_apart, new.has_acted) or (new.mask & ~old.mask).any():
        return False
    return old.phase.covers(new.phase)
