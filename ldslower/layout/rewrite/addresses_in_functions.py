"""Gives functions the addresses of LDS variables as numbers.

GlobalISel turns the use of any LDS global but `@llvm.amdgcn.module.lds` into a trap, unless it is in a kernel. Both of
llc's instruction selectors accept a number. The function still names the variable in an `ExplicitUse`, which yields no
code, so that LLVM's pass, `check` and a second run can see which kernels must hold it.
"""

from collections.abc import Container

from ldslower.amdgpu.reserved import MODULE_STRUCT
from ldslower.ir import types, values
from ldslower.ir.body import Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function, Reference
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module


def with_numbers_in_functions(lowered: Module, left_alone: Container[str]) -> str:
    editor = Editor(lowered)
    addresses = {
        name: address
        for name, variable in lowered.variables.items()
        if variable.is_lds and name != MODULE_STRUCT and (address := variable.address) is not None
        if variable.tail.type.size and not variable.tail.type.is_named_barrier and not variable.is_constant
    }
    for function in lowered.functions.values():
        mentions = [found for found in function.references if found.name in addresses]
        if mentions and not function.is_kernel and not function.is_shader and function.name not in left_alone:
            _replace(editor, function, mentions, addresses)
    return editor.text()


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
