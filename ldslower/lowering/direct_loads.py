"""Keeps the waits that llc puts between a direct-to-LDS load and later accesses to the same bytes.

An access without alias metadata waits for all such loads. One that has any, `!tbaa` included, waits only for those that
carry an `!alias.scope` and that it may alias (`SIInsertWaitcnts.cpp`). That test has two more flaws. It takes a load to
write four bytes, although each lane writes its own. And of the loads with equal metadata, it looks only at the first.

So each load gets a scope, and an address that alias analysis cannot relate to any variable. The scopes alone then
decide which accesses wait. The address is the same number as before, so it costs no instruction.

llc 19 tracks only a few distinct scopes, and then misses the other loads. Both it and llc 22 forget scopes where paths
join. `plan/split/whole.py` keeps scopes off the accesses of kernels to which either could happen.

When llc merges allocas, it takes all alias metadata from each access whose object it cannot name (`StackColoring.cpp`),
and so from our loads. In a kernel with allocas, no access to LDS may therefore have any, not even the input's own.
We cannot take it from code that a later link adds, so such code is not inlined. A function waits for all at its entry.
"""

from functools import cache

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.analysis.barriers import effect_of_unseen_call
from ldslower.analysis.claims import TYPE_CLAIMS
from ldslower.analysis.instructions import filled_address, has_direct_loads
from ldslower.callgraph.local import visible_function
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.metadata import Field, Node
from ldslower.ir.module import Module
from ldslower.ir.surgery import drop_attribute
from ldslower.ir.values import lds_address

_DOMAIN = "ldslower.direct_loads"
_BASE = 16
"""Any number would do but 0. LLVM takes an address that is based on null to lie in no object at all."""


def keep_waits(lowered: Module) -> str:
    """Runs on the lowered text, where each load has its final address, and the scopes of its variable if it can."""
    editor = Editor(lowered)

    @cache
    def neutral_scope() -> Node:
        """No access lists it as `!noalias`, so it claims nothing. Two loads that are merged keep it in common."""
        return editor.node(editor.distinct_node(editor.distinct_node(_DOMAIN)))

    for function in filter(has_direct_loads, lowered.functions.values()):
        body, owner = Body(function), None
        for load in body.calls:
            address, scopes = filled_address(load), load.attachment("alias.scope")
            if address is None or (scopes and _has_neutral_scope(lowered, scopes)):
                continue
            editor.attach(load, "alias.scope", editor.joined(scopes, neutral_scope()) if scopes else neutral_scope())
            owner = owner or FunctionEditor(editor, body)
            builder = owner.before(load)
            offset = builder.binary("sub", builder.cast("ptrtoint", address, types.I32), _BASE)
            editor.replace(address, builder.index(types.I8, lds_address(_BASE), offset))
    return editor.text()


def drop_scopes(editor: Editor, body: Body) -> None:
    """Also from calls and parameters, since inlining makes scopes of what those have.

    Private accesses count too, since promotion may be turning them into accesses to LDS.
    """
    for found in body.instructions:
        is_access = found.pointer is not None and found.pointer.type.space in (types.LDS, types.FLAT, types.PRIVATE)
        if is_access or (found in body.calls and filled_address(found) is None):
            editor.detach(found, TYPE_CLAIMS | {"alias.scope", "noalias"})
    for parameter in () if body.function.is_kernel else body.function.parameters:
        drop_attribute(editor, parameter, "noalias")


def keep_unseen_code_out(editor: Editor, body: Body) -> None:
    """Marks `noinline` each call that may read or write memory in a body which this module does not show."""
    module = editor.module
    for call, name in body.calls.items():
        listed, callee = call.parts.attributes, call.parts.callee
        if not listed or not callee or callee.kind == "assembly" or "noinline" in call.call_attributes:
            continue
        if intrinsic_named(name) or visible_function(module, name):
            continue
        if effect_of_unseen_call(call, module.functions.get(name or "")).polls:
            editor.forbid_inlining(listed)


def _has_neutral_scope(module: Module, listed: Node) -> bool:
    """The list holds scopes, a scope holds its domain, and a domain holds its name."""
    nodes: list[Field] = [listed]
    for _ in range(3):
        nodes = [field for node in nodes if isinstance(node, Node) for field in module.metadata.fields(node)]
    return _DOMAIN in nodes
