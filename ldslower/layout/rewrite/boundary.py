"""Protects a module that was lowered by itself: a later link that would make its addresses wrong fails instead.

Such a module's addresses are right only in its own kernels. Two devices keep other kernels away from them, and both
put the remedy into the linker's message. `layout/plan/split/boundary.py` says which names need them.

- An exported function that leads to those addresses becomes internal, and the module's own code calls it as before.
  Its name goes to a wrapper with `"dontcall-error"`, so llc refuses a call from any other module, lowered or not.
- ThinLTO may compile the caller without ever seeing the wrapper. So the module also defines a marker symbol for each
  name behind which it has LDS, and one in a comdat for each name that it needs from another. Those that need a name
  agree with each other, but collide with the one that has it. So do those that each have a copy of one template,
  provided that they call only their own copy of a function, or have given a variable the same address.
"""

from collections.abc import Container

from ldslower.formats import records
from ldslower.formats.plans import Boundary
from ldslower.formats.records import LOWER_TOGETHER
from ldslower.ir import types, values
from ldslower.ir.editor import Editor
from ldslower.ir.entities import USED_LISTS, Function, Variable
from ldslower.ir.lexer import name_for, unquote
from ldslower.ir.module import Module
from ldslower.ir.surgery import wrap_function

_COPIES = ("linkonce_odr", "weak_odr")


def with_boundary(lowered: Module, boundary: Boundary) -> str:
    editor = Editor(lowered)
    if boundary.is_lifted:
        _lift(editor)
    # llc cannot pass variable arguments on, so such a function has only its marker.
    closed = (name for name in boundary.closed if not lowered.functions[name].is_variadic)
    bodies = {name: editor.fresh_name(unquote(name) + records.BODY_SUFFIX) for name in closed}
    for name, body in bodies.items():
        reason = f"its LDS has addresses only in the kernels of its own module; {LOWER_TOGETHER}"
        wrap_function(editor, lowered.functions[name], body, {records.REFUSES_CALLS_ATTRIBUTE: reason})
    users: list[Function | Variable] = [*lowered.functions.values(), *lowered.variables.values()]
    for user in users if bodies else ():
        # What a list such as `llvm.used` keeps alive is the exported name.
        if user.name not in USED_LISTS:
            for reference in (found for found in user.references if found.name in bodies):
                editor.replace(reference, values.symbol(bodies[reference.name], types.FLAT))
    for name in (*boundary.provided, *boundary.needed):
        _add_marker(editor, name, _group_of(lowered, name, bodies) if name in boundary.provided else "needed")
    if editor.has_changes and not records.version_of(lowered):
        editor.add_named_node(records.VERSION, editor.node(records.FORMAT_VERSION))
    return editor.text()


def _lift(editor: Editor) -> None:
    for name in filter(records.is_marker, editor.module.variables):
        editor.remove(editor.module.variables[name])
    for function in editor.module.functions.values():
        if records.is_wrapper(function.attributes):
            editor.change_attributes(function.header.attributes, frozenset({records.REFUSES_CALLS_ATTRIBUTE}))


def _group_of(lowered: Module, name: str, wrapped: Container[str]) -> str:
    """What the modules have in common that may all provide this name. Empty if only one may."""
    if (variable := lowered.variables.get(name)) and variable.linkage in _COPIES and variable.address is not None:
        return f"at {variable.address}"
    function = lowered.functions.get(name)
    is_copy = function and function.linkage in _COPIES and (name in wrapped or records.is_wrapper(function.attributes))
    return "wrapped" if is_copy else ""


def _add_marker(editor: Editor, subject: str, group: str) -> None:
    """Markers of one name collide unless they are of one group, whose comdat lets the linker keep just one."""
    problem = f"{unquote(subject)} joins modules that were lowered apart"
    name = name_for(f"{records.MARKER_PREFIX}{problem}, so {LOWER_TOGETHER}")
    earlier = editor.module.variables.get(name)
    if earlier is None or (earlier.in_comdat and not group):
        editor.add_variable(
            name,
            types.I8,
            types.CONSTANT,
            values.constant(0, types.I8),
            linkage="hidden",
            kind="constant",
            comdat=group and name_for(f"{records.MARKER_PREFIX}{unquote(subject)} {group}"),
            replacing=earlier,
        )
