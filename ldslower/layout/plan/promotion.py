"""Chooses the allocas to promote, best first, and gives each its offset in the slices."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from ldslower.decisions import Decision, Reason, because, kernel_named
from ldslower.formats.allocas import EVERY_ALLOCA, TURNED_OFF, AllocaSummary, Slot
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Symbol, Unit
from ldslower.layout.plan.frame import Frame
from ldslower.layout.plan.space import MOST_ITEMS_REPACKED
from ldslower.pack.space import byte_range, lowest_fit
from ldslower.promote.stack import Stack


@dataclass(frozen=True, eq=False)
class Candidate:
    """An alloca that may safely move, with the frames of all the kernels that reach it. It moves in all or none."""

    symbol: Symbol
    unit: Unit
    alloca: AllocaSummary
    frames: list[Frame]
    is_own: bool
    """Is its function the kernel?"""

    @property
    def worth(self) -> Fraction:
        return Fraction(self.alloca.weight, self.alloca.size)


@dataclass(frozen=True)
class Promoted:
    """What promotion has decided for one frame."""

    slots: tuple[tuple[Candidate, Slot], ...]
    stack: Stack
    budget: int
    decisions: tuple[Decision, ...]
    is_short_of_room: bool
    """Was an alloca left in scratch that a larger budget might take?"""


class _Held:
    """Which bytes of a slice the promoted allocas hold, as bits. Each of its two parts counts from 0."""

    def __init__(self, program: Program) -> None:
        self._reach = program.calls.reach
        self._in_function: dict[Symbol, list[tuple[AllocaSummary, int]]] = defaultdict(list)
        self._in_callers: dict[Symbol, int] = defaultdict(int)
        self._in_part: dict[tuple[Frame, bool], int] = defaultdict(int)
        self._unshared_in_part: dict[tuple[Frame, bool], int] = defaultdict(int)

    def _callees(self, candidate: Candidate) -> frozenset[Symbol]:
        return frozenset() if candidate.is_own else self._reach.of([candidate.symbol]) - {candidate.symbol}

    def add(self, candidate: Candidate, slot: Slot) -> None:
        held = byte_range(slot.offset, slot.size)
        self._in_function[candidate.symbol].append((candidate.alloca, held))
        for callee in self._callees(candidate):
            self._in_callers[callee] |= held
        for frame in candidate.frames:
            self._in_part[frame, candidate.is_own] |= held
            if candidate.alloca.needs_own_bytes:
                self._unshared_in_part[frame, candidate.is_own] |= held

    def live_with(self, candidate: Candidate) -> int:
        """The bytes of the promoted allocas that can be live together with this one."""
        busy = self._in_callers[candidate.symbol]
        for callee in self._callees(candidate):
            for _, held in self._in_function.get(callee, ()):
                busy |= held
        for other, held in self._in_function[candidate.symbol]:
            if other.name not in candidate.alloca.never_live_with:
                busy |= held
        closed = self._in_part if candidate.alloca.needs_own_bytes else self._unshared_in_part
        for frame in candidate.frames:
            busy |= closed[frame, candidate.is_own]
        return busy


class Promotion:
    """Builds up the stacks of all frames together. Allocas that can be live together never overlap."""

    def __init__(self, program: Program, frames: list[Frame]) -> None:
        self._program = program
        self._frames = frames
        self._obstacle_to_slices = cache(program.obstacle_to_slices)
        self._stacks = dict.fromkeys(frames, Stack())
        self._decisions: dict[Frame, list[Decision]] = defaultdict(list)
        self._slots: dict[Frame, list[tuple[Candidate, Slot]]] = defaultdict(list)
        self._held = _Held(program)

    def choose(self, sizes: Mapping[Frame, int], tuned: Mapping[Symbol, int], enabled: bool) -> dict[Frame, Promoted]:
        """`sizes` are those of the frames without slices. `tuned` has the occupancies that llc gave under `--tune`."""
        candidates = sorted(self._candidates(None if enabled else TURNED_OFF), key=lambda candidate: -candidate.worth)
        budgets = {frame: frame.budget_at(sizes[frame]) for frame in self._frames}
        # The allocas that llc alone would promote come first, and get as much room as llc would see. So a kernel never
        # has more scratch than with llc alone.
        open_to_llc = {frame for frame in self._frames if _is_open_to_llc(frame, budgets[frame])}
        like_llc = [one for one in candidates if one.alloca.llc_would and one.frames[0] in open_to_llc]
        room = {frame: _room_without_sharing(frame, sizes[frame]) for frame in {one.frames[0] for one in like_llc}}
        done = {candidate for candidate in like_llc if not self._promote(candidate, room)}
        for frame in room:
            size = frame.space.packed_size(self._stacks[frame].block(frame.items))
            budgets[frame] = max(budgets[frame], frame.budget_at(size))
        room, short = dict(budgets), set()
        for frame in self._frames:
            if occupancy := tuned.get(frame.kernel.symbol):
                room[frame] = max(room[frame], frame.budget_at(0, shape=frame.shape.with_most_waves(occupancy)))
        for candidate in candidates:
            if candidate not in done and (reason := self._promote(candidate, room)):
                self._record(candidate.symbol, candidate.alloca, candidate.frames, False, reason)
                short.update(candidate.frames)
        promoted = {}
        for frame, stack in self._stacks.items():
            budget = budgets[frame]
            if room[frame] > budget and not frame.space.fits(budget, stack.block(frame.items)):
                budget = room[frame]
            promoted[frame] = Promoted(
                tuple(self._slots[frame]), stack, budget, tuple(self._decisions[frame]), frame in short
            )
        return promoted

    def _candidates(self, obstacle_to_all: Reason | None) -> list[Candidate]:
        program, found = self._program, []
        reaching: dict[Symbol, list[Frame]] = defaultdict(list)
        for frame in self._frames:
            kernel = frame.kernel
            found += self._admit(
                kernel.symbol, kernel.unit, kernel.function.allocas, [frame], obstacle_to_all, is_own=True
            )
            for symbol in kernel.callees:
                reaching[symbol].append(frame)
        for symbol, frames in sorted(reaching.items()):
            (unit, function), *others = program.copies[symbol]
            obstacle = obstacle_to_all
            if symbol in program.calls.reach.recursive:
                obstacle = because("its function is recursive")
            elif others:
                obstacle = because("several modules define its function")
            elif symbol in program.calls.reached_through_pointers:
                obstacle = because("its function can be reached through a pointer, and so from another code object")
            elif symbol in program.calls.with_unknown_callers:
                obstacle = because("its function may have callers in other modules (see --whole-program)")
            found += self._admit(symbol, unit, function.allocas, frames, obstacle, is_own=False)
        return found

    def _admit(
        self,
        symbol: Symbol,
        unit: Unit,
        allocas: tuple[AllocaSummary, ...],
        frames: list[Frame],
        obstacle: Reason | None,
        is_own: bool,
    ) -> list[Candidate]:
        admitted = []
        for alloca in allocas:
            in_frames = (self._obstacle_in(frame, alloca) for frame in frames)
            if reason := alloca.obstacle or obstacle or next(filter(None, in_frames), None):
                self._record(symbol, alloca, frames, False, reason)
            else:
                admitted.append(Candidate(symbol, unit, alloca, frames, is_own))
        return admitted

    def _obstacle_in(self, frame: Frame, alloca: AllocaSummary) -> Reason | None:
        if frame.restraint:
            return because(
                "{} leaves its allocas to llc, as moving them was measured not to pay", kernel_named(frame.kernel.name)
            )
        obstacle = self._obstacle_to_slices(frame.kernel)
        if not obstacle and not alloca.group.holds_in(frame.shape):
            return because("its function states another work-group size than kernel @{}", frame.kernel.name)
        return obstacle

    def _record(self, symbol: Symbol, alloca: AllocaSummary, frames: list[Frame], done: bool, reason: Reason) -> None:
        subject = "all allocas" if alloca.name == EVERY_ALLOCA else f"%{alloca.name}"
        for frame in frames:
            self._decisions[frame].append(Decision(symbol.name, subject, done, reason))

    def _promote(self, candidate: Candidate, room: Mapping[Frame, int]) -> Reason | None:
        """Promotes an alloca, or says why it does not fit."""
        alloca = candidate.alloca
        # The second number of "amdgpu-lds-size" is the most that the frame may be.
        room = {frame: min([room[frame], *frame.kernel.summary.declared_frame[1:2]]) for frame in candidate.frames}
        for frame in candidate.frames:
            settled = frame.kernel.summary.promoted_within
            if alloca.size * frame.items > room[frame] or (settled is not None and room[frame] <= settled):
                return _shortage(frame, alloca, room[frame])
        # An alloca that is compared with null must not lie at address 0. A later run may put a callee's slice anywhere,
        # so in a callee its offset must not be 0 either.
        busy = self._held.live_with(candidate) | (alloca.is_compared_with_null and not candidate.is_own)
        slot = Slot(alloca.name, lowest_fit(busy, alloca.size, alloca.align), alloca.size, alloca.align)
        stacks = {frame: self._stacks[frame].with_slot(slot, candidate.is_own) for frame in candidate.frames}
        if alloca.is_compared_with_null and not slot.offset:
            stacks = {frame: replace(stack, avoids_zero=True) for frame, stack in stacks.items()}
        for frame, stack in stacks.items():
            if not frame.space.fits(room[frame], stack.block(frame.items)):
                return _shortage(frame, alloca, room[frame])
        self._stacks.update(stacks)
        for frame in candidate.frames:
            self._slots[frame].append((candidate, slot))
        self._held.add(candidate, slot)
        how = because("{} bytes for each work-item", alloca.size)
        self._record(candidate.symbol, alloca, candidate.frames, True, how)
        return None


def _is_open_to_llc(frame: Frame, budget: int) -> bool:
    settled = frame.kernel.summary.promoted_within
    return not frame.uses_dynamic and (settled is None or budget > settled)


def _room_without_sharing(frame: Frame, size: int) -> int:
    unshared = frame.space.packed_size(sharing=False) if frame.space.partners else size
    return frame.budget_at(unshared if unshared <= frame.limit else size, granules_only=True)


def _shortage(frame: Frame, alloca: AllocaSummary, budget: int) -> Reason:
    kernel = kernel_named(frame.kernel.name)
    if frame.dynamic_size is None:
        return because("{} has dynamic LDS of unknown size (see --dynamic-lds)", kernel)
    wanted = because("{} bytes for each of {} work-items", alloca.size, frame.items)
    reason = because("{} do not fit in what is left of {}'s budget of {}", wanted, kernel, budget)
    if frame.space.is_repacked or alloca.size * frame.items > budget:
        return reason
    return because("{}, and a frame of over {} variables is not packed again to make room", reason, MOST_ITEMS_REPACKED)
