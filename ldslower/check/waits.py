"""Finds direct-to-LDS loads that nothing waits for.

llc makes an LDS access that has alias metadata wait only for those direct-to-LDS loads that carry a scope. ldslower
states the waits in the IR for that reason. Where the IR has none, as in code that was linked in later, a load without
a scope must not fill bytes that are accessed under our scopes, in its own function or after inlining.
"""

from collections.abc import Iterator, Mapping
from functools import cache

from ldslower.amdgpu.intrinsics import WAIT_FOR_COUNTERS, intrinsic_named
from ldslower.check.linking import Entity
from ldslower.check.rules import Fault
from ldslower.check.tables import passed_on
from ldslower.check.uses import Node, Uses
from ldslower.formats.records import WAITED_FOR
from ldslower.ir import metadata
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.values import Value, base_and_offset

# We name a domain after its struct. LLVM's lowering leaves its domains without names.
_OUR_DOMAINS = ("llvm.amdgcn.", "ldslower.")
_DESTINATION = 1

Bases = set[Entity | None]
"""The globals that pointers may lead into. None stands for any."""


def _fills_lds(name: str | None) -> bool:
    intrinsic = intrinsic_named(name)
    return intrinsic is not None and intrinsic.fills_lds


class Waits:
    """Judges each function that a kernel reaches, together with all that may be inlined into it."""

    def __init__(self, uses: Uses, kernel_above: Mapping[Node, str]) -> None:
        self._uses = uses
        self._kernel_above = kernel_above
        self._scoped_in = cache(self._find_scoped)

    def faults(self) -> Iterator[Fault]:
        loads = {
            function: [call for call, name in self._uses.bodies[function].calls.items() if _fills_lds(name)]
            for function, names in self._uses.intrinsics.items()
            if isinstance(function, Function) and any(map(_fills_lds, names))
        }
        for root, kernel in self._kernel_above.items() if loads else ():
            if not isinstance(root, Function) or not (root.is_kernel or "noinline" in root.attributes):
                continue
            merged = self._inlined_into(root)
            for filler in () if any(map(self._has_wait, merged)) else filter(loads.__contains__, merged):
                if problem := self._lacks_scope(filler, loads[filler], merged):
                    yield Fault("wait", kernel, f"a direct-to-LDS load in @{filler.name} {problem}")

    def _has_wait(self, function: Function) -> bool:
        if WAIT_FOR_COUNTERS in function.called_names:
            return True
        callees = (call.parts.callee for call, name in self._uses.bodies[function].calls.items() if name is None)
        return any(callee and callee.kind == "assembly" and "vmcnt" in callee.name for callee in callees)

    def _lacks_scope(self, filler: Function, loads: list[Instruction], merged: list[Function]) -> str:
        filled = {
            base
            for load in loads
            if load.attachment("alias.scope") is None and load.attachment(WAITED_FOR) is None
            for pointer in load.operands[_DESTINATION : _DESTINATION + 1]
            for base in self._bases(filler, pointer)
        }
        user = next((one for one in merged if filled and _may_meet(filled, self._scoped_in(one))), None)
        return f"has no alias scope, so the scoped accesses in @{user.name} do not wait for it" if user else ""

    def _inlined_into(self, root: Function) -> list[Function]:
        found, seen = [root], {root}
        for function in found:
            kept_out = self._never_inlined_into(function)
            for callee in self._uses.graph.successors(function):
                if callee in seen or callee in kept_out:
                    continue
                if isinstance(callee, Function) and "noinline" not in callee.attributes:
                    seen.add(callee)
                    found.append(callee)
        return [function for function in found if self._uses.program.is_live(function)]

    def _never_inlined_into(self, function: Function) -> set[Node]:
        """The callees of which every call is marked `noinline`."""
        if not function.is_definition:
            return set()
        marked: set[Node] = set()
        others: set[Node] = set()
        for call in self._uses.bodies[function].calls:
            (marked if "noinline" in call.call_attributes else others).update(self._uses.callees(function, call))
        return marked - others

    def _find_scoped(self, function: Function) -> Bases:
        return {
            base
            for access in self._uses.bodies[function].instructions
            if access.opcode in ACCESSES and access.pointer is not None and _has_our_scope(access)
            for base in self._bases(function, access.pointer)
        }

    def _bases(self, function: Function, pointer: Value) -> Bases:
        program, definitions = self._uses.program, self._uses.bodies[function].definitions
        found: Bases = set()
        pending, seen = [pointer], set()
        while pending:
            value = base_and_offset(pending.pop())[0]
            source = definitions.get(value.name) if value.kind == "local" else None
            if value.kind == "global":
                found.update(map(program.winner, program.mentioned(function, value.name)))
            elif source is None or not (source.opcode == "getelementptr" or passed_on(source)):
                found.add(None)
            elif source not in seen:
                seen.add(source)
                pending += passed_on(source) or source.operands[:1]
        return found


def _may_meet(first: Bases, second: Bases) -> bool:
    return bool(first and second) and (None in first | second or not first.isdisjoint(second))


def _has_our_scope(access: Instruction) -> bool:
    """The list holds scopes, a scope holds its domain, and a domain holds its name."""
    fields: list[metadata.Field] = [access.attachment("alias.scope")]
    for _ in range(3):
        nodes = [field for field in fields if isinstance(field, metadata.Node)]
        fields = [field for node in nodes for field in access.source.metadata.fields(node)]
    return any(isinstance(field, str) and field.startswith(_OUR_DOMAINS) for field in fields)
