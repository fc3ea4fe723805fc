"""Keeps attributes true: drops those that no longer hold, and adds the one that the new code relies on."""

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.amdgpu.launch import known_wave_size
from ldslower.analysis.claims import claims_to_drop_from_call
from ldslower.formats.plans import ModulePlan
from ldslower.ir.body import Bodies, Body
from ldslower.ir.editor import Editor
from ldslower.layout.plan.untrue import reaches_slices


def mend_attributes(editor: Editor, bodies: Bodies, plan: ModulePlan) -> None:
    module = editor.module
    dropped = {name: frozenset(attributes) for attributes, names in plan.untrue for name in names}
    for name, attributes in dropped.items():
        function = module.functions[name]
        editor.change_attributes(function.header.attributes, attributes)
        if not function.is_definition or name in plan.traps or name in plan.replaced:
            continue
        if reaches_slices(attributes):
            _drop_claims_above_slices(editor, bodies[function], dropped)
        if not function.may_have_call_attributes:
            continue
        for call, callee in bodies[function].calls.items():
            # A call through a pointer or an alias may reach whatever the caller does, so it loses the same attributes.
            stale = dropped.get(callee or "") if callee in module.functions else attributes
            if stale and call.parts.attributes and call.parts.callee and call.parts.callee.kind != "assembly":
                editor.change_attributes(call.parts.attributes, stale)


def state_wave_size(editor: Editor, plan: ModulePlan) -> None:
    """Writes the wave size that the plan assumed into each function, so that llc either uses that size or refuses."""
    for function in editor.module.functions.values():
        features = function.attributes.get("target-features", "") if function.is_definition else "+wavefrontsize"
        if "+wavefrontsize" not in features and (wave := known_wave_size(function, plan.machine)):
            stated = ",".join(filter(None, (features, f"+wavefrontsize{wave}")))
            editor.change_attributes(function.header.attributes, add={"target-features": stated})


def _drop_claims_above_slices(editor: Editor, body: Body, dropped: dict[str, frozenset[str]]) -> None:
    """Drops alias metadata from calls that may reach a promoted alloca, since two such calls now use the same bytes."""
    for call, name in body.calls.items():
        callee = editor.module.functions.get(name or "")
        is_known = callee is not None and callee.is_definition
        if reaches_slices(dropped.get(name or "", frozenset())) if is_known else not intrinsic_named(name):
            editor.detach(call, claims_to_drop_from_call(call))
