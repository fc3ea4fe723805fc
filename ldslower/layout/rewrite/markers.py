"""Lowers the calls of `ldslower.*` markers, by which front ends ask for dynamic LDS and state lifetimes."""

from ldslower.amdgpu import reserved
from ldslower.amdgpu.intrinsics import DYNAMIC_MARKER, LIFETIME_MARKER
from ldslower.errors import LowerError
from ldslower.formats.records import GUARD
from ldslower.ir import types, values
from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.values import Value


def _calls_of(module: Module, bodies: Bodies, names: set[str]) -> list[Instruction]:
    calls = []
    for function in module.functions.values():
        for reference in function.references:
            if reference.name in names:
                call = bodies[function].containing(reference.start)
                if call is None or call.opcode != "call" or not reference.called:
                    raise LowerError(f"@{reference.name} can only be called, but @{function.name} uses it otherwise")
                calls.append(call)
    return calls


def lower_dynamic_marker(module: Module) -> str:
    """Replaces each call by a zero-size global of the alignment that it asks for."""
    if DYNAMIC_MARKER not in module.functions:
        return module.text
    editor = Editor(module)
    by_align: dict[int, Value] = {}
    for variable in reversed(module.variables.values()):
        if (
            variable.is_lds
            and variable.tail.type.size == 0
            and not variable.name.startswith((GUARD, reserved.RESERVED_PREFIX))
        ):
            by_align[variable.align] = values.symbol(variable.name, types.LDS)
    for call in _calls_of(module, Bodies(), {DYNAMIC_MARKER}):
        align = call.operands[0].integer if len(call.operands) == 1 else None
        if align is None or align < 1 or align.bit_count() != 1 or call.parts.type != types.pointer(types.LDS):
            raise LowerError(f"@{DYNAMIC_MARKER} takes one constant power of two, and returns ptr addrspace(3)")
        if align not in by_align:
            name = editor.fresh_name("dynamic_shared_memory")
            by_align[align] = editor.add_variable(
                name, types.array(0, types.I8), types.LDS, None, linkage="external", align=align
            )
        editor.redefine(call, by_align[align])
    editor.remove(module.functions[DYNAMIC_MARKER])
    return editor.text()


def remove_lifetime_markers(editor: Editor, bodies: Bodies) -> None:
    module = editor.module
    names = [name for name in module.functions if name.startswith(LIFETIME_MARKER)]
    for name in names:
        function = module.functions[name]
        is_known = name.removeprefix(LIFETIME_MARKER).split(".")[0] in ("start", "end")
        takes_a_pointer = [parameter.type.kind for parameter in function.parameters] == ["pointer"]
        if not is_known or function.is_definition or function.header.result != types.VOID or not takes_a_pointer:
            raise LowerError(
                f"@{name} must be a declaration of void @{LIFETIME_MARKER}start or .end, taking one pointer"
            )
        editor.remove(function)
    for call in _calls_of(module, bodies, set(names)) if names else ():
        editor.remove(call)
