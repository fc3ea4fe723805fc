"""What a function does to LDS variables when it is called with certain pointers, by instruction and in total."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import TypeAlias

from ldslower.amdgpu.intrinsics import LIFETIME_MARKER, intrinsic_named
from ldslower.amdgpu.target import Processor
from ldslower.analysis.barriers import Effect, ends_copies
from ldslower.analysis.claims import TYPE_CLAIMS, attribute_claims, claims_against_sharing
from ldslower.analysis.module import Analyses
from ldslower.analysis.pointers import Use, Web
from ldslower.analysis.synchronisation import Synchronisation
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.decisions import Mention, Reason, because
from ldslower.formats.traces import StepKind
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.values import base_and_offset

Bindings: TypeAlias = frozenset[tuple[int, str]]
"""Pairs of a parameter's position and a variable that the parameter may point into."""

EVERY_VARIABLE = ""
"""A key of `always_live` that stands for all variables."""


@dataclass(eq=False, slots=True)
class Event:
    """What one instruction does. Most of its sets are empty or equal to another's, so they are frozen and shared."""

    kind: StepKind = "access"
    reads: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()
    copies: frozenset[str] = frozenset()
    arguments: Bindings = frozenset()
    callee: "Activation | None" = None
    has_barrier: bool = False
    """Might it be a barrier, or call a function that has one?"""


@dataclass(eq=False, slots=True)
class Activation:
    """A function, as it runs when certain of its parameters point into certain variables."""

    function: Function
    events: dict[Instruction, Event] = field(default_factory=dict)
    total: Event = field(default_factory=Event)
    """All that it and its callees access."""
    callees: "list[Activation]" = field(default_factory=list)
    """Those of its events, in order."""
    always_live: dict[str, Reason] = field(default_factory=dict)
    unfollowed: set[str] = field(default_factory=set)
    too_deep: set[str] = field(default_factory=set)
    """The callees in `unfollowed` that were skipped because the calls are nested too deeply."""
    has_order: bool = False
    """Does it or a callee hold a fence, a barrier or a marker? Only then does the order of its accesses matter."""


class Activations:
    """Works out the activations of one module's functions, each only once."""

    def __init__(self, analyses: Analyses, synchronisation: Synchronisation, variables: Mapping[str, str]) -> None:
        """`variables` gives, for each name of a variable that might share bytes, the variable's own name."""
        self._pointers = analyses.pointers
        self._synchronisation = synchronisation
        self._variables = variables
        self._known: dict[tuple[Function, Bindings, Processor], Activation] = {}
        self._open: set[Function] = set()

    def of(self, function: Function, bindings: Bindings, processor: Processor) -> Activation:
        key = function, bindings, processor
        if (activation := self._known.get(key)) is None:
            self._open.add(function)
            activation = self._known[key] = self._activate(function, bindings, processor)
            self._open.discard(function)
        return activation

    def _activate(self, function: Function, bindings: Bindings, processor: Processor) -> Activation:
        activation = Activation(function)
        events: dict[Instruction, Event] = defaultdict(Event)
        for position, variable in sorted(bindings):
            parameter = function.parameters[position]
            if claims := attribute_claims(parameter):
                activation.always_live.setdefault(
                    variable, because("@{} takes it as a {} argument", function.name, min(claims))
                )
            self._record(activation, events, variable, self._pointers.of_local(function, parameter.name), True)
        for name in filter(self._variables.__contains__, function.offsets_of):
            self._record(activation, events, self._variables[name], self._pointers.of_global(function, name), False)
        for instruction, effect in self._synchronisation.effects(function).items():
            self._synchronise(activation, events, instruction, effect, processor)
        activation.events = {one: events[one] for one in sorted(events, key=attrgetter("index"))}
        activation.callees = [event.callee for event in activation.events.values() if event.callee]
        followed = {callee.function.name for callee in activation.callees}
        for name in function.called_names:
            if name not in followed and not intrinsic_named(name):
                activation.unfollowed.add(name)
        _add_up(activation)
        return activation

    def _synchronise(
        self,
        activation: Activation,
        events: dict[Instruction, Event],
        instruction: Instruction,
        effect: Effect,
        processor: Processor,
    ) -> None:
        """Records a fence, a barrier, a wait or a call."""
        if effect.order == "counter":
            if ends_copies(instruction, processor):
                events[instruction].kind = "drain"
        elif effect.order:
            events[instruction].kind = "skew" if effect.order == "unknown" else effect.order
        if effect.order not in (None, "counter") or effect.callee:
            events[instruction].has_barrier = self._synchronisation.has_barrier(effect)
        is_ordering = effect.order or (effect.callee and events[instruction].has_barrier)
        if is_ordering and (claims := claims_against_sharing(instruction)):
            # That metadata lets the optimiser move accesses across the barrier.
            reason = because(
                "the barrier at {} has !{}", Mention(activation.function.name, instruction.index), min(claims)
            )
            activation.always_live.setdefault(EVERY_VARIABLE, reason)
        if effect.callee or effect.order == "unknown":
            self._call(activation, events[instruction], instruction, effect, processor)

    def _record(
        self, activation: Activation, events: dict[Instruction, Event], variable: str, web: Web, is_parameter: bool
    ) -> None:
        alone = frozenset([variable])
        for use in web.uses:
            if reason := _hides_accesses(use, web, is_parameter):
                where = Mention(activation.function.name, use.instruction.index)
                activation.always_live.setdefault(variable, because("{} at {}", reason, where))
            if use.role in ("read", "update", "copy"):
                events[use.instruction].reads |= alone
            if use.role in ("write", "update", "copy"):
                events[use.instruction].writes |= alone
            if use.role == "copy":
                events[use.instruction].copies |= alone
            elif use.role == "argument":
                events[use.instruction].arguments |= {(use.position, variable)}
            elif use.role == "marker" and self._is_whole(activation.function, use, variable):
                events[use.instruction] = Event("marker", writes=alone)

    def _is_whole(self, function: Function, use: Use, variable: str) -> bool:
        """Is the use one of our lifetime markers, and does it certainly name this variable from its start?"""
        value, definitions = use.value, self._pointers.bodies[function].definitions
        if value.kind == "local" and value.name in definitions and definitions[value.name].opcode == "addrspacecast":
            value = definitions[value.name].operands[0]
        base, offset = base_and_offset(value)
        is_ours = (use.instruction.callee or "").startswith(LIFETIME_MARKER)
        return is_ours and base.kind == "global" and base.name == variable and offset == 0

    def _call(self, caller: Activation, event: Event, call: Instruction, effect: Effect, processor: Processor) -> None:
        callee, where = effect.callee, partial(Mention, caller.function.name, call.index)
        if callee is None:
            if call.parts.callee is not None and call.parts.callee.kind == "assembly":
                caller.always_live.setdefault(EVERY_VARIABLE, because("there is inline assembly at {}", where()))
        elif callee in self._open or len(self._open) >= MOST_CALL_DEPTH:
            caller.unfollowed.add(callee.name)
            if callee not in self._open:
                caller.too_deep.add(callee.name)
            event.kind = "skew" if event.has_barrier else "access"
            for _, variable in sorted(event.arguments):
                trouble = "recursive" if callee in self._open else f"more than {MOST_CALL_DEPTH} calls deep"
                reason = because("at {} it is given to @{}, which is {}", where(), callee.name, trouble)
                caller.always_live.setdefault(variable, reason)
        else:
            event.callee = self.of(callee, event.arguments, processor)
            # Inlining spreads a call's metadata over the callee's accesses.
            if claims := claims_against_sharing(call):
                for variable in sorted(event.callee.total.reads | event.callee.total.writes):
                    caller.always_live.setdefault(
                        variable, because("the call at {} accesses it and carries !{}", where(), min(claims))
                    )


def _add_up(activation: Activation) -> None:
    total, events = activation.total, activation.events.values()
    sources = [*events, *[callee.total for callee in activation.callees]]
    total.reads = total.reads.union(*[one.reads for one in sources])
    total.writes = total.writes.union(*[one.writes for one in sources if one.kind != "marker"])
    total.copies = total.copies.union(*[one.copies for one in sources])
    orders = [one.kind != "access" for one in events] + [callee.has_order for callee in activation.callees]
    activation.has_order = any(orders)


def _hides_accesses(use: Use, web: Web, is_parameter: bool) -> Reason | None:
    """Why this use makes it unsafe to give the variable's bytes to another as well."""
    if use.role in ("escape", "note") or (use.role == "return" and not is_parameter):
        return use.escape_reason
    if use.role == "compare" and not (web.is_closed(use.instruction) and web.stays_apart):
        return because("its address is compared with another")
    if use.role == "derive" and use.instruction.opcode in CALLS:
        return use.escape_reason
    if use.role in ("read", "write", "update", "copy"):
        if use.is_volatile:
            return because("it has a volatile access")
        if claims := claims_against_sharing(use.instruction) - TYPE_CLAIMS:
            return because("an access to it carries !{}", min(claims))
    if use.role == "argument" and (claims := attribute_claims(use.value)):
        return because("it is passed as a {} argument", min(claims))
    return None
