"""Gives functions the addresses of LDS variables as numbers.

GlobalISel turns the use of any LDS global but `@llvm.amdgcn.module.lds` into a trap, unless it is in a kernel. Both of
llc's instruction selectors accept a number. The function still names the variable in an `ExplicitUse`, which yields no
code, so that LLVM's pass, `check` and a second run can see which kernels must hold it.
"""

from collections.abc import Collection, Mapping

from ldslower.amdgpu.reserved import MODULE_STRUCT
from ldslower.ir import types, values
from ldslower.ir.body import holders_of, instructions_from
from ldslower.ir.builder import explicit_use_of
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function, Reference, Variable
from ldslower.ir.module import Module


def with_numbers_in_functions(
    given: Module, lowered: Module, left_alone: Collection[str], known: Mapping[str, int]
) -> str:
    """`given` is the input, and `known` has some variables' addresses. What they tell need not be parsed again."""
    editor, skipped = Editor(lowered), set(left_alone)
    functions = [
        function
        for name, function in lowered.functions.items()
        if function.references and name not in skipped and not _is_entry(given.functions.get(name, function))
    ]
    named = {found.name for function in functions for found in function.references} - {MODULE_STRUCT}
    addresses = {
        name: address
        for name, variable in lowered.variables.items()
        if name in named and (address := known[name] if name in known else _address_of(variable)) is not None
    }
    for function in functions:
        if mentions := [found for found in function.references if found.name in addresses]:
            _replace(editor, function, mentions, addresses)
    return editor.text()


def _is_entry(function: Function) -> bool:
    return function.is_kernel or function.is_shader


def _address_of(variable: Variable) -> int | None:
    if not variable.is_lds or variable.address is None or variable.is_constant:
        return None
    return variable.address if variable.tail.type.size and not variable.tail.type.is_named_barrier else None


def _replace(editor: Editor, function: Function, mentions: list[Reference], addresses: dict[str, int]) -> None:
    replaced: dict[str, None] = {}
    declared: set[str] = set()
    for mention, holder in zip(mentions, holders_of(function, (one.start for one in mentions)), strict=True):
        if holder is not None and holder.callee == "llvm.donothing":
            declared.add(mention.name)
        elif holder is not None:
            editor.replace(mention, values.lds_address(addresses[mention.name]))
            replaced[mention.name] = None
    if uses := [explicit_use_of(editor, values.symbol(name, types.LDS)) for name in replaced if name not in declared]:
        editor.insert(next(instructions_from(function)).start, "".join(f"{use}{editor.newline}  " for use in uses))
