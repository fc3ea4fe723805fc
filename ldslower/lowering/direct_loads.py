"""Keeps the waits that llc puts between a direct-to-LDS load and later accesses to the same bytes.

An access without alias metadata waits for all such loads. One that has any, `!tbaa` included, waits only for those that
carry an `!alias.scope` and that it may alias (`SIInsertWaitcnts.cpp`). That test has two more flaws. It takes a load to
write four bytes, although each lane writes its own. And of the loads with equal metadata, it looks only at the first.

So each load gets a scope, and an address that alias analysis cannot relate to any variable. The scopes alone then
decide which accesses wait. The address is the same number as before, so it costs no instruction.
"""

from functools import cache

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.analysis.instructions import filled_address
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.metadata import Node
from ldslower.ir.module import Module
from ldslower.ir.operations import operation_of
from ldslower.ir.values import null


def has_direct_loads(function: Function) -> bool:
    return any(intrinsic.fills_lds for intrinsic in filter(None, map(intrinsic_named, function.called_names)))


def keep_waits(lowered: Module) -> str:
    """Runs on the lowered text, where each load has its final address, and the scopes of its variable if it can."""
    editor = Editor(lowered)

    @cache
    def neutral_scope() -> Node:
        """No access lists it as `!noalias`, so it claims nothing."""
        return editor.node(editor.distinct_node(editor.distinct_node("ldslower.direct_loads")))

    for function in filter(has_direct_loads, lowered.functions.values()):
        body, owner = Body(function), None
        for load in body.calls:
            address = filled_address(load)
            if address is None:
                continue
            if load.attachment("alias.scope") is None:
                editor.attach(load, "alias.scope", neutral_scope())
            computed = operation_of(body, address)
            if computed.opcode != "getelementptr" or not computed.operands[0].is_null:
                owner = owner or FunctionEditor(editor, body)
                builder = owner.before(load)
                number = builder.cast("ptrtoint", address, types.I32)
                editor.replace(address, builder.index(types.I8, null(address.type), number))
    return editor.text()
