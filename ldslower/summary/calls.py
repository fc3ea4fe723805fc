"""Finds what a function's calls can reach."""

from typing import NamedTuple

from ldslower.ir.body import Bodies, Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value, base_and_offset


class ComputedCalls(NamedTuple):
    targets: tuple[str, ...] = ()
    has_unknown: bool = False
    has_any: bool = False


def computed_calls(function: Function, bodies: Bodies) -> ComputedCalls:
    """The calls that do not name their callee."""
    if function.calls_only_globals:
        return ComputedCalls()
    if function.is_large and function.calls_only_globals_and_assembly:
        # Assembly may call a function that it is given. Take that for any whose address this function mentions.
        return ComputedCalls(tuple(found.name for found in function.references if not found.called), False, True)
    if not function.may_call_indirectly:
        return ComputedCalls()
    body = bodies[function]
    found = [_targets(body, call) for call, callee in body.calls.items() if callee is None]
    targets = dict.fromkeys(name for names in found for name in names or ())
    return ComputedCalls(tuple(targets), None in found, bool(found))


def _targets(body: Body, call: Instruction) -> list[str] | None:
    callee = call.parts.callee
    if callee is None:
        return None
    if callee.kind == "assembly":
        return [name for argument in call.operands for name in argument.globals()]
    flowing = _flowing(body, callee)
    listed = call.attachment("callees")
    if flowing is not None or listed is None:
        return flowing
    fields = body.function.source.metadata.fields(listed)
    return [name for field in fields if isinstance(field, Value) for name in field.globals()] or None


def _flowing(body: Body, callee: Value) -> list[str] | None:
    """The globals that reach a value through selects, phis and casts; None if anything else can."""
    names, seen, pending = [], set(), [callee]
    while pending:
        value, offset = base_and_offset(pending.pop())
        if value.kind == "global" and offset == 0:
            names.append(value.name)
        elif value.kind == "local" and value.name not in seen:
            seen.add(value.name)
            definition = body.definitions.get(value.name)
            if definition is None or not definition.parts.understood:
                return None
            if definition.opcode not in ("select", "phi", "bitcast", "addrspacecast", "freeze"):
                return None
            pending += definition.operands[definition.opcode == "select" :]
        elif value.kind != "local" and not value.is_null and not value.is_undefined:
            return None
    return names
