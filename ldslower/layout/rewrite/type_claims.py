"""Drops type-based alias metadata from the accesses for which the plan makes it false or harmful."""

from collections.abc import Collection

from ldslower.analysis.claims import TYPE_CLAIMS
from ldslower.analysis.pointers import Pointers
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.editor import Editor


def drop_from_variables(editor: Editor, pointers: Pointers, names: Collection[str]) -> None:
    """Drops it from all accesses to variables that share bytes. The planner shares only those with no hidden access."""
    module = pointers.module
    aliases = [variable for variable in module.variables.values() if variable.is_alias] if names else []
    while added := {one.name for one in aliases if any(found.name in names for found in one.references)} - set(names):
        names = {*names, *added}
    webs = [
        pointers.of_global(function, name)
        for function in (module.functions.values() if names else ())
        for name in dict.fromkeys(found.name for found in function.references if found.name in names)
        if function.is_definition
    ]
    for use in pointers.through_callees(webs):
        editor.detach(use.instruction, TYPE_CLAIMS)


def drop_from_function(editor: Editor, body: Body) -> None:
    """Drops it from every access in the function that may be to LDS."""
    for access in body.instructions:
        if access.pointer is not None and access.pointer.type.space in (types.LDS, types.FLAT):
            editor.detach(access, TYPE_CLAIMS)
