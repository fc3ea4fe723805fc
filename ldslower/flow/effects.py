"""What one activation of a function does to LDS variables, instruction by instruction and in sum."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from ldslower.flow.pointers import LIFETIME_MARKER, MOST_CALL_DEPTH, Pointers, Use, Web
from ldslower.flow.steps import Kind
from ldslower.flow.synchronisation import fence_kind, intrinsic_kind
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value, base_and_offset

Bindings: TypeAlias = frozenset[tuple[int, str]]
"""Which parameters may point into which variables."""

EVERY_VARIABLE = ""
"""A key of `always_live` that stands for all variables."""

GROUP_BARRIERS = ("barrier", "signal", "wait", "skew")
_NO_SYNCHRONISATION = ("nosync", "readnone", "readonly")


@dataclass(eq=False)
class Event:
    """What one instruction does."""

    kind: Kind = "access"
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    copies: set[str] = field(default_factory=set)
    arguments: set[tuple[int, str]] = field(default_factory=set)
    callee: "Activation | None" = None


@dataclass(eq=False)
class Activation:
    function: Function
    events: dict[Instruction, Event] = field(default_factory=dict)
    total: Event = field(default_factory=Event)
    """All that it and its callees access."""
    always_live: dict[str, str] = field(default_factory=dict)
    unfollowed: set[str] = field(default_factory=set)
    has_barrier: bool = False
    has_order: bool = False
    """Does it or a callee hold anything but accesses, so that the order inside it matters?"""


class Effects:
    """Remembers the activations of one module."""

    def __init__(self, pointers: Pointers, variables: Mapping[str, str]) -> None:
        """`variables` gives, for each name of a variable that might share bytes, the variable's own name."""
        self._pointers = pointers
        self._variables = variables
        self._known: dict[tuple[Function, Bindings, int], Activation] = {}
        self._open: set[Function] = set()

    def of(self, function: Function, bindings: Bindings, generation: int) -> Activation:
        key = function, bindings, generation
        if key not in self._known:
            self._open.add(function)
            self._known[key] = self._activate(function, bindings, generation)
            self._open.discard(function)
        return self._known[key]

    def _activate(self, function: Function, bindings: Bindings, generation: int) -> Activation:
        activation, body = Activation(function), self._pointers.bodies[function]
        events: dict[Instruction, Event] = defaultdict(Event)
        for position, variable in sorted(bindings):
            parameter = function.parameters[position]
            if "noalias" in parameter.attributes:
                activation.always_live.setdefault(variable, f"@{function.name} takes it as a noalias argument")
            self._record(activation, events, variable, self._pointers.of_local(function, parameter.name), True)
        for name in dict.fromkeys(found.name for found in function.references if found.name in self._variables):
            self._record(activation, events, self._variables[name], self._pointers.of_global(function, name), False)
        for instruction in body.instructions:
            if instruction.opcode == "fence" and (kind := fence_kind(instruction)):
                events[instruction].kind = kind
        for call, callee in body.calls.items():
            if callee is None or not callee.startswith(("llvm.", LIFETIME_MARKER)):
                self._call(activation, events[call], call, callee, generation)
            elif kind := intrinsic_kind(call, callee, generation):
                events[call].kind = kind
        activation.events = dict(sorted(events.items(), key=lambda pair: pair[0].index))
        for event in events.values():
            self._add_up(activation, event)
        return activation

    def _record(
        self, activation: Activation, events: dict[Instruction, Event], variable: str, web: Web, is_parameter: bool
    ) -> None:
        for use in web.uses:
            if reason := _hides_accesses(use, web, is_parameter):
                activation.always_live.setdefault(variable, f"{reason} in @{activation.function.name}")
            if use.role in ("read", "update", "copy"):
                events[use.instruction].reads.add(variable)
            if use.role in ("write", "update", "copy"):
                events[use.instruction].writes.add(variable)
            if use.role == "copy":
                events[use.instruction].copies.add(variable)
            elif use.role == "argument":
                events[use.instruction].arguments.add((use.position, variable))
            elif use.role == "marker" and self._is_whole(activation.function, use, variable):
                events[use.instruction] = Event("marker", writes={variable})

    def _is_whole(self, function: Function, use: Use, variable: str) -> bool:
        """Is it one of our markers, and certain to be about all of this variable?"""
        value, definitions = use.value, self._pointers.bodies[function].definitions
        if value.kind == "local" and value.name in definitions and definitions[value.name].opcode == "addrspacecast":
            value = definitions[value.name].operands[0]
        base, offset = base_and_offset(value)
        is_ours = (use.instruction.callee or "").startswith(LIFETIME_MARKER)
        return is_ours and base.kind == "global" and base.name == variable and offset == 0

    def _call(self, caller: Activation, event: Event, call: Instruction, name: str | None, generation: int) -> None:
        callee = self._pointers.visible(name)
        if callee is not None and callee not in self._open and len(self._open) < MOST_CALL_DEPTH:
            event.callee = self.of(callee, frozenset(event.arguments), generation)
            return
        for _, variable in sorted(event.arguments):
            caller.always_live.setdefault(variable, f"it is given to @{name}, which is recursive or called too deep")
        if name is not None:
            caller.unfollowed.add(name)
        declared = self._pointers.module.functions.get(name or "")
        attributes = {**(declared.attributes if declared else {}), **call.call_attributes}
        is_harmless = attributes.get("memory") in ("(none)", "(read)") or any(
            map(attributes.__contains__, _NO_SYNCHRONISATION)
        )
        assembly = call.parts.callee
        if assembly is not None and assembly.kind == "assembly":
            if _is_harmless_assembly(assembly):
                return
            caller.always_live.setdefault(EVERY_VARIABLE, f"@{caller.function.name} holds inline assembly")
        elif is_harmless and "convergent" not in attributes:
            return
        event.kind = "skew"

    @staticmethod
    def _add_up(activation: Activation, event: Event) -> None:
        callee, total = event.callee, activation.total
        for source in (event, callee.total) if callee else (event,):
            total.reads |= source.reads
            total.writes |= source.writes if source.kind != "marker" else set()
            total.copies |= source.copies
        activation.has_barrier |= event.kind in GROUP_BARRIERS or bool(callee and callee.has_barrier)
        activation.has_order |= event.kind != "access" or bool(callee and callee.has_order)


def _is_harmless_assembly(assembly: Value) -> bool:
    """ROCm's device library keeps values in place with assembly that is only a comment."""
    code = "".join(line.partition(";")[0].strip() for line in assembly.name.splitlines())
    if "~{memory}" in assembly.attributes or "ds_" in code or "barrier" in code:
        return False
    return not code or "sideeffect" not in assembly.attributes


def _hides_accesses(use: Use, web: Web, is_parameter: bool) -> str:
    """Why this use makes it unsafe to give the variable's bytes to another as well."""
    if use.role in ("escape", "note") or (use.role == "return" and not is_parameter):
        return use.escape_reason
    if use.role == "compare" and not (web.is_closed(use.instruction) and web.stays_apart):
        return "its address is compared with another"
    if use.role in ("read", "write", "update", "copy"):
        if use.is_volatile:
            return "it has a volatile access"
        if use.instruction.attachment("alias.scope") or use.instruction.attachment("invariant.load"):
            return "an access to it carries !alias.scope or !invariant.load"
    return ""
