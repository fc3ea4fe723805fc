"""Removes the variables that have moved, and keeps `llvm.used` in step."""

from collections.abc import Collection

from ldslower.graphs import breadth_first
from ldslower.ir import types, values
from ldslower.ir.editor import Editor
from ldslower.ir.entities import LOCAL_LINKAGES, USED_LISTS, Variable
from ldslower.ir.module import Module
from ldslower.ir.values import Value

_USED, _COMPILER_USED = USED_LISTS
_KEEP = "ldslower.keep"
_METADATA_SECTION = "llvm.metadata"


def remove_moved(editor: Editor, moved: Collection[str], still_mentioned: Collection[str]) -> set[str]:
    """Removes those of `moved` that nothing mentions any more, and the aliases of them. Returns their names."""
    module = editor.module
    aliases = {name: variable.references for name, variable in module.variables.items() if variable.is_alias}
    # A numbered global stays, or all the later ones would need new numbers.
    staying = [*still_mentioned, *filter(str.isdigit, moved), *(name for name in aliases if name not in moved)]
    mentioned = set(breadth_first(staying, lambda name: (found.name for found in aliases.get(name, ()))))
    removed = {name for name in moved if name not in mentioned and name in module.variables}
    for name in removed:
        editor.remove(module.variables[name])
    return removed


def orphaned_by(module: Module, traps: Collection[str]) -> list[Value]:
    """The internal functions that only the bodies now replaced by traps mention. llc 19 crashes on an unused one."""
    lost = {found.name for name in traps for found in module.functions[name].references}
    for users in (module.functions, module.variables) if lost else ():
        for name, user in users.items():
            lost.difference_update(() if name in traps else (found.name for found in user.references))
    functions = (function for name, function in module.functions.items() if name in lost)
    return [values.symbol(function.name, types.FLAT) for function in functions if function.linkage in LOCAL_LINKAGES]


def tidy_used_lists(editor: Editor, dropped: Collection[str], kept: list[Value], functions: list[Value]) -> None:
    """Takes `dropped` off the lists, and protects `kept` from the optimiser.

    `functions` go into the list itself. The variables are listed in an array of their own, because ThinLTO imports
    no user of an internal name in a used list.
    """
    module, added = editor.module, list(functions)
    listed = {found.name for one in module.variables.values() if one.name.startswith(_KEEP) for found in one.references}
    kept = [value for value in kept if value.name not in listed]
    if kept:
        array = values.array_of(types.pointer(types.LDS), kept)
        name = editor.fresh_name(_KEEP)
        added.append(
            editor.add_variable(name, array.type, types.GLOBAL, array, kind="constant", section=_METADATA_SECTION)
        )
    _rewrite_list(editor, _USED, module.variables.get(_USED), dropped, [])
    _rewrite_list(editor, _COMPILER_USED, module.variables.get(_COMPILER_USED), dropped, added)


def _rewrite_list(
    editor: Editor, name: str, listing: Variable | None, dropped: Collection[str], added: list[Value]
) -> None:
    initializer = listing.tail.initializer if listing else None
    entries = list(initializer.operands) if initializer else []
    remaining = [entry for entry in entries if not any(found in dropped for found in entry.globals())]
    if len(remaining) == len(entries) and not added:
        return
    element = entries[0].type if entries else types.pointer()
    remaining += [values.cast_to(value, element) for value in added]
    if listing:
        editor.remove(listing)
    if remaining:
        array = values.array_of(element, remaining)
        space = listing.head.space if listing else types.GLOBAL
        editor.add_variable(name, array.type, space, array, linkage="appending", section=_METADATA_SECTION)
