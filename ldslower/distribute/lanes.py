"""Shares scatters and gathers out over the lanes of a wave.

Where every wave is known to have a lane for each element, lane i keeps element i in a register from its producer to
its consumer. Where a wave may be shorter, a scatter is a loop in which the lanes take turns, and its producers move
into that loop if no store can come between. Whatever cannot be split is read from the whole vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.launch import Launch
from ldslower.amdgpu.teams import lane_number, least, running_lanes, wave_barrier
from ldslower.analysis.convergence import Convergence
from ldslower.analysis.facts import Facts, alignment_of
from ldslower.analysis.instructions import is_plain_load, is_pure, is_quiet, reads_constant_memory
from ldslower.analysis.regions import are_apart
from ldslower.analysis.scatters import has_distinct_addresses
from ldslower.decisions import Decision, Reason, because
from ldslower.distribute.alignment import SuperAlignment
from ldslower.distribute.calls import Indexed
from ldslower.distribute.names import kind_of
from ldslower.distribute.shares import Shares, Workshop, is_element_wise, read_across_lanes
from ldslower.ir import types
from ldslower.ir.builder import Builder, FunctionEditor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.structured import counting, only_if
from ldslower.ir.values import Value, constant, local
from ldslower.ir.vectors import extract, gathered

_WIDEST_WAVE = 64
_MOST_POINTER_BITS = 64


@dataclass(frozen=True)
class LanePlan:
    """How one scatter or gather is carried out, or the obstacle to sharing it."""

    access: Indexed
    way: Literal["lanes", "turns", "whole"]
    """A lane for each element; the lanes that there are take turns; or each lane does everything."""
    launch: Launch | None = None
    obstacle: Reason | None = None


def plan_access(convergence: Convergence, function: Function, access: Indexed) -> LanePlan:
    facts = convergence.analyses.facts(function)
    if access.offsets is not None:
        steps = alignment_of(access.element.size * facts.alignment(access.offsets))
        known = min(facts.alignment(access.pointer, raised=True), steps, access.chunk.align)
        access = replace(access, align=max(access.align, known))
    if obstacle := convergence.obstacle(function, access.call, "wave", [access.pointer]):
        return LanePlan(access, "whole", obstacle=obstacle)
    launch = convergence.launch(function, "wave")
    wave = launch.wave or _WIDEST_WAVE
    if not access.is_marker and access.width > wave:
        obstacle = because("it is wider than the wave of {} lanes", wave)
    elif launch.most_items == 1:
        obstacle = because("the group has only one work-item")
    elif access.element.space is not None and access.element.bits > _MOST_POINTER_BITS:
        obstacle = because("a {} cannot be passed between lanes", access.element)
    elif (
        access.is_scatter
        and not access.is_marker
        and not has_distinct_addresses(facts, access.pointer, access.mask, access.element.store_size)
    ):
        obstacle = because("its addresses are not provably distinct; the marker ldslower.scatter says that they are")
    if obstacle:
        return LanePlan(access, "whole", obstacle=obstacle)
    return LanePlan(access, "lanes" if access.width <= launch.sure_lanes else "turns", launch)


class _BesideProducers(Shares):
    """Each share is computed where its vector was, so no access moves."""

    def place_for(self, producer: Instruction, here: Builder) -> Builder | None:
        return here.owner.before(producer)

    def gather(self, access: Indexed, here: Builder) -> Value:
        """Adds a wave barrier after a masked load.

        Without it, LLVM would copy a later store into the side that skips the load, and that side may run first.
        """
        block, share = here.block, super().gather(access, here)
        if here.block != block:
            wave_barrier(here)
        return share


class _InsideLoop(Shares):
    """Shares are computed in the loop of one scatter."""

    def __init__(self, workshop: Workshop, scatter: Indexed, lane: Value) -> None:
        super().__init__(workshop, scatter.width, lane)
        self._scatter = scatter
        self.pinned_reads: list[str] = []
        """The results of loads and gathers that could not move into the loop."""

    def place_for(self, producer: Instruction, here: Builder) -> Builder | None:
        reads = producer.opcode == "load" or producer in self.workshop.gathers
        if not reads or reads_constant_memory(producer) or self._can_delay(producer):
            return here
        self.pinned_reads.append(f"%{producer.name}")
        return None

    def _can_delay(self, read: Instruction) -> bool:
        """Does it find the same values in the loop, where earlier turns have stored theirs?"""
        scatter, gather = self._scatter, self.workshop.gathers.get(read)
        between = self.facts.body.instructions[read.index + 1 : scatter.call.index]
        if read.block != scatter.call.block or not all(map(self._only_reads, between)):
            return False
        is_in_place = gather is not None and _bytes_named(gather) == _bytes_named(scatter)
        return is_in_place or are_apart(self.facts, read.operands[0], scatter.pointer)

    def _only_reads(self, instruction: Instruction) -> bool:
        return _is_removable(self.facts, instruction) or is_quiet(instruction)


def _bytes_named(access: Indexed) -> tuple[str, ...]:
    return tuple(map(str, (access.pointer, access.offsets, access.mask, access.values.type)))


def _is_removable(facts: Facts, instruction: Instruction) -> bool:
    if is_pure(instruction) or is_plain_load(instruction) or kind_of(instruction.callee) == "gather":
        return True
    return instruction.name is not None and is_element_wise(facts.operation(local(instruction.name, types.UNKNOWN)))


@dataclass(frozen=True)
class LaneEdits:
    """The calls whose work new code has taken over, the instructions that nothing needs now, and the reasons."""

    superseded: tuple[Instruction, ...]
    dead: tuple[Instruction, ...]
    decisions: dict[Instruction, Decision]


class LaneRewriter:
    """Rewrites the scatters and gathers of one function."""

    def __init__(self, owner: FunctionEditor, facts: Facts, plans: Sequence[LanePlan], tables: dict[str, Value]):
        self._owner = owner
        self._facts = facts
        self._plans = {plan.access.call: plan for plan in plans}
        gathers = {plan.access.call: plan.access for plan in plans if plan.launch and not plan.access.is_scatter}
        self._workshop = Workshop(facts, gathers, tables)
        self._lane: Value | None = None
        self._by_width: dict[int, Shares] = {}
        self._kept_whole: dict[Instruction, list[str]] = {}

    def rewrite(self, alignment: SuperAlignment) -> LaneEdits:
        plans = self._plans.values()
        for plan in plans:
            if plan.access.is_marker:
                proved = self._facts.alignment(plan.access.pointer, raised=True)
                alignment.rely_on(self._facts, plan.access.pointer, min(plan.access.align, proved))
            if plan.way == "lanes":
                self._prepare(plan)
        gathers = (plan.access for plan in plans if plan.way == "lanes" and not plan.access.is_scatter)
        shares = {gather.call: self._share(gather) for gather in gathers}
        scatters = [plan for plan in plans if plan.access.is_scatter and (plan.launch or plan.access.is_marker)]
        for plan in scatters:
            self._scatter(plan)
        superseded = [plan.access.call for plan in scatters]
        dead = self._dead([*superseded, *shares])
        for call, plan in self._plans.items():
            if call in dead or plan.access.is_scatter or not (call in shares or plan.access.is_marker):
                continue
            self._supply_whole(plan.access, shares.get(call))
            superseded.append(call)
        decisions = {call: self._decision(plan, call in dead) for call, plan in self._plans.items()}
        return LaneEdits(tuple(superseded), tuple(dead), decisions)

    def _prepare(self, plan: LanePlan) -> None:
        assert plan.launch is not None
        width, entry = plan.access.width, self._owner.at_entry()
        self._lane = self._lane or lane_number(entry, plan.launch.wave)
        if width not in self._by_width:
            # Spare lanes repeat the last element, so that only stores need a guard against them.
            lane = self._lane if width == plan.launch.wave else least(entry, self._lane, constant(width - 1))
            self._by_width[width] = _BesideProducers(self._workshop, width, lane)

    def _share(self, gather: Indexed) -> Value:
        result = local(gather.call.name or "", gather.values.type)
        return self._by_width[gather.width].of(result, self._owner.before(gather.call))

    def _scatter(self, plan: LanePlan) -> None:
        access, here = plan.access, self._owner.before(plan.access.call)
        if plan.launch is None:
            for lane in range(access.width):
                Shares(self._workshop, access.width, constant(lane)).scatter(access, here)
            return
        # Other lanes now make the stores that each lane made itself, so barriers must order them with its own accesses.
        wave_barrier(here)
        if plan.way == "turns":
            team = running_lanes(here, plan.launch.wave)
            # With the guard inside the loop, llc does not copy a whole vector into vector registers ahead of it.
            with counting(here, constant(0), constant(access.width), team.count) as first:
                element = here.binary("add nuw nsw", first, team.index)
                with only_if(here, here.compare("ult", element, access.width)):
                    shares = _InsideLoop(self._workshop, access, element)
                    shares.scatter(access, here)
            self._kept_whole[access.call] = shares.pinned_reads
        elif access.width == plan.launch.wave:
            self._by_width[access.width].scatter(access, here)
        else:
            assert self._lane is not None
            with only_if(here, here.compare("ult", self._lane, access.width)):
                self._by_width[access.width].scatter(access, here)
        wave_barrier(here)

    def _dead(self, replaced: list[Instruction]) -> dict[Instruction, None]:
        """The vector instructions that nothing needs, now that `replaced` no longer read their operands."""
        body, gone = self._facts.body, set(replaced)
        dead: dict[Instruction, None] = {}
        pending = [call for call in self._plans if call.name is not None]
        pending += [producer for call in replaced for producer in self._producers(call)]
        while pending:
            instruction = pending.pop()
            name, plan = instruction.name or "", self._plans.get(instruction)
            if (
                instruction in dead
                or name in self._workshop.needed_whole
                or not _is_removable(self._facts, instruction)
            ):
                continue
            if plan is not None and plan.launch is None and not plan.access.is_marker:
                continue
            if gone.issuperset(body.users(name)):
                dead[instruction] = None
                gone.add(instruction)
                pending += self._producers(instruction)
        return dead

    def _producers(self, instruction: Instruction) -> list[Instruction]:
        vectors = [
            value.name for value in instruction.operands if value.kind == "local" and value.type.kind == "vector"
        ]
        return [self._facts.body.definitions[name] for name in vectors if name in self._facts.body.definitions]

    def _supply_whole(self, gather: Indexed, share: Value | None) -> None:
        """Defines the result of a gather, from the lanes' shares or else by loading all of it."""
        here, type = self._owner.before(gather.call), gather.values.type
        if share is None:
            elements = []
            for lane in range(gather.width):
                chunk = Shares(self._workshop, gather.width, constant(lane)).gather(gather, here)
                elements += [extract(here, chunk, index) for index in range(chunk.type.count)] or [chunk]
            here.cast("bitcast", gathered(here, elements), type, gather.call.name)
        elif type.space is None:
            here.cast("bitcast", read_across_lanes(here, share, gather.width), type, gather.call.name)
        else:
            addresses = types.vector(type.count, types.integer(gather.element.bits))
            whole = here.cast("bitcast", read_across_lanes(here, share, gather.width), addresses)
            here.cast("inttoptr", whole, type, gather.call.name)

    def _decision(self, plan: LanePlan, is_dead: bool) -> Decision:
        access, function = plan.access, self._facts.body.function.name
        name = access.call.callee if access.is_marker else intrinsics.stem_of(access.call.callee)
        subject = f"{name} of {access.values.type}"
        if plan.way == "lanes":
            rebuilt = not access.is_scatter and not is_dead
            how = because("each lane makes one access{}", ", and the result is rebuilt across the lanes" * rebuilt)
        elif plan.way == "turns" and access.is_scatter:
            how = because("each lane makes one access, or takes turns in a wave that is too short")
            if kept := self._kept_whole[access.call]:
                how = because("{}; {} stays whole, because a store may change it between turns", how, kept[0])
        elif is_dead and access.call in self._workshop.split:
            how = because("it is shared out with the scatter that it feeds")
        elif is_dead:
            how = because("its result is not used")
        else:
            why = plan.obstacle or _why_no_lanes(plan)
            why = because("{}, so each lane does all of it", why) if access.is_marker else why
            return Decision(function, subject, False, why)
        return Decision(function, subject, True, how)


def _why_no_lanes(plan: LanePlan) -> Reason:
    assert plan.launch is not None
    why = "the processor is not named" if plan.launch.wave is None else "no fixed group size rules that out"
    if plan.launch.wave is not None and plan.access.width > plan.launch.wave:
        why = "it is wider than the wave"
    needs = "the result is needed whole or a store may change it before its use"
    return because("a wave may have fewer than {} lanes ({}), and {}", plan.access.width, why, needs)
