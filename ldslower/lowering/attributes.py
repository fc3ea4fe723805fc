"""Drops attributes that are no longer true, from functions and from the calls of them."""

from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.plan.edits import ModulePlan


def mend_attributes(editor: Editor, bodies: Bodies, plan: ModulePlan) -> None:
    module = editor.module
    untrue = {name: frozenset(attributes) for attributes, names in plan.untrue for name in names}
    for name, attributes in untrue.items():
        function = module.functions[name]
        editor.change_attributes(function.header.attributes, attributes)
        if not function.is_definition or name in plan.traps or not function.may_have_call_attributes:
            continue
        for call, callee in bodies[function].calls.items():
            # What a pointer or an alias may stand for is among what the caller reaches.
            stale = untrue.get(callee or "") if callee in module.functions else attributes
            if stale and call.parts.attributes and call.parts.callee and call.parts.callee.kind != "assembly":
                editor.change_attributes(call.parts.attributes, stale)
