"""Gives functions the addresses of LDS variables as numbers.

GlobalISel turns the use of any LDS global but `@llvm.amdgcn.module.lds` into a trap, unless it is in a kernel. Both of
llc's instruction selectors accept a number. The function still names the variable in an `ExplicitUse`, which yields no
code, so that LLVM's pass, `check` and a second run can see which kernels must hold it.
"""

from collections.abc import Container, Mapping

from ldslower.amdgpu.reserved import MODULE_STRUCT
from ldslower.ir import types, values
from ldslower.ir.body import Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function, Reference, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module


def with_numbers_in_functions(lowered: Module, skipped: Container[str], known: Mapping[str, int]) -> str:
    """`skipped` are functions that must stay as they are. Kernels and shaders do so anyway.

    `known` has the addresses of some of the variables, which then need not be parsed again.
    """
    editor = Editor(lowered)
    functions = [function for name, function in lowered.functions.items() if name not in skipped]
    named = {found.name for function in functions for found in function.references} - {MODULE_STRUCT}
    addresses = {
        name: address
        for name, variable in lowered.variables.items()
        if name in named and (address := known[name] if name in known else _address_of(variable)) is not None
    }
    for function in functions:
        mentions = [found for found in function.references if found.name in addresses]
        if mentions and not function.is_kernel and not function.is_shader:
            _replace(editor, function, mentions, addresses)
    return editor.text()


def _address_of(variable: Variable) -> int | None:
    if not variable.is_lds or variable.address is None or variable.is_constant:
        return None
    return variable.address if variable.tail.type.size and not variable.tail.type.is_named_barrier else None


def _replace(editor: Editor, function: Function, mentions: list[Reference], addresses: dict[str, int]) -> None:
    body, replaced, declared = Body(function), dict[str, None](), set[str]()
    for mention in mentions:
        holder = body.containing(mention.start)
        if holder is not None and _is_explicit_use(holder):
            declared.add(mention.name)
        elif holder is not None and holder.opcode != "#dbg":
            editor.replace(mention, values.lds_address(addresses[mention.name]))
            replaced[mention.name] = None
    if undeclared := [name for name in replaced if name not in declared]:
        entry = FunctionEditor(editor, body).at_entry()
        for name in undeclared:
            entry.explicit_use(values.symbol(name, types.LDS))


def _is_explicit_use(instruction: Instruction) -> bool:
    return instruction.callee == "llvm.donothing"
