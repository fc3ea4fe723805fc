"""Finds the functions that a call can run when it does not name them as its callee."""

from functools import cache
from typing import NamedTuple

from ldslower.amdgpu.intrinsics import UNKNOWN, intrinsic_named
from ldslower.amdgpu.libraries import HIP_MARK, is_library_function_without_lds
from ldslower.callgraph.local import visible_function
from ldslower.graphs import reverse_postorder
from ldslower.ir.body import Bodies, Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.operations import operation_of
from ldslower.ir.values import Value, base_and_offset


class ComputedCalls(NamedTuple):
    """A function's calls through pointers, inline assembly and intrinsics."""

    targets: tuple[str, ...] = ()
    """Globals that they may run. Some may be data."""
    has_unknown: bool = False
    """May one of them run any function whose address is taken?"""
    has_any: bool = False


def computed_calls(function: Function, bodies: Bodies) -> ComputedCalls:
    intrinsics = list(filter(None, map(intrinsic_named, function.called_names)))
    found: list[list[str] | None] = []
    may_call_pointers = not (function.calls_only_globals or function.calls_only_globals_and_assembly)
    if (may_call_pointers and function.may_call_indirectly) or any(
        one.callee_operand is not None for one in intrinsics
    ):
        body = bodies[function]
        found += (_targets(body, call) for call, name in body.calls.items() if _calls_a_pointer(call, name))
    has_assembly = not function.calls_only_globals and function.has_keyword("asm")
    if has_assembly or any(one is UNKNOWN for one in intrinsics):
        # Code that we cannot read may call any function that it could be given.
        names = dict.fromkeys(reference.name for reference in function.references if not reference.called)
        found.append([name for name in names if not bodies.is_debug_only(function, name)])
    targets = dict.fromkeys(name for names in found for name in names or ())
    return ComputedCalls(tuple(targets), None in found, bool(found))


def _calls_a_pointer(call: Instruction, name: str | None) -> bool:
    if name is None:
        return call.parts.callee is None or call.parts.callee.kind != "assembly"
    intrinsic = intrinsic_named(name)
    return intrinsic is not None and intrinsic.callee_operand is not None


def _targets(body: Body, call: Instruction) -> list[str] | None:
    callee, intrinsic = call.parts.callee, intrinsic_named(call.callee)
    if intrinsic is not None and intrinsic.callee_operand is not None:
        callee = next(iter(call.operands[intrinsic.callee_operand :]), None)
    if callee is None:
        return None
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
            passed_on = operation_of(body, value).passed_on
            if not passed_on:
                return None
            pending += passed_on
        elif value.kind != "local" and not value.is_null and not value.is_undefined:
            return None
    return names


def is_complete(module: Module, bodies: Bodies, kernel: Function) -> bool:
    """Is all the code that it runs in this module and final, but for library functions that use no LDS?"""

    @cache
    def is_hip() -> bool:
        return any(name.startswith(HIP_MARK) for name in module.variables)

    def is_supplied(name: str) -> bool:
        if intrinsic_named(name):
            return True
        if name not in module.functions or module.functions[name].is_definition:
            return False
        return is_library_function_without_lds(name, is_hip())

    def callees(name: str) -> list[str]:
        called = module.functions[name].called_names if name in module.functions else ()
        return [callee for callee in called if not is_supplied(callee)]

    def calls_a_pointer(function: Function) -> bool:
        computed = computed_calls(function, bodies)
        targets = (module.variables.get(name) for name in computed.targets)
        return computed.has_unknown or not all(one and one.is_lds for one in targets)

    reached = (visible_function(module, name) for name in reverse_postorder(kernel.name, callees))
    return all(one and not calls_a_pointer(one) for one in reached)
