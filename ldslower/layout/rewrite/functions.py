"""Rewrites the mentions of LDS variables in a function."""

from collections.abc import Container, Mapping
from functools import cached_property

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.errors import LowerError
from ldslower.formats import records
from ldslower.formats.plans import Place
from ldslower.ir import types, values
from ldslower.ir.body import Bodies, Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value
from ldslower.layout.rewrite.homes import Homes


class Insertions:
    """What is added to one function. Its body is split only if something is."""

    def __init__(self, editor: Editor, bodies: Bodies, function: Function) -> None:
        self._editor = editor
        self._bodies = bodies
        self.function = function
        self._kernel_id: Value | None = None

    @cached_property
    def into(self) -> FunctionEditor:
        return FunctionEditor(self._editor, self._bodies[self.function])

    def kernel_id(self) -> Value:
        self._kernel_id = self._kernel_id or self.into.at_entry().call(records.KERNEL_ID, types.I32)
        return self._kernel_id


def replace_mentions(editor: Editor, function: Function, constants: Mapping[str, Value]) -> None:
    """A constant can stand wherever a global can, so this needs no look at the instructions."""
    for reference in function.references:
        if reference.name in constants:
            editor.replace(reference, constants[reference.name])


def look_up_mentions(
    insertions: Insertions, homes: Homes, places: Mapping[str, Place], constants: Mapping[str, Value]
) -> None:
    """Looks each variable up once, at the entry, and computes there every constant that was made of it.

    The entry comes before all uses, phis included, and a phi with two edges from one block gets one value for both.
    """
    function, editor = insertions.function, insertions.into.editor
    builder = insertions.into.at_entry()
    found: dict[str, Value] = dict(constants)
    for name, place in places.items():
        if name != FRAME_SIZE:
            found[name] = homes.look_up(builder, insertions.kernel_id, place)
    computed: dict[str, Value] = {}
    for instruction in _users_of(places, function, insertions.into.body):
        if instruction.callee == FRAME_SIZE:
            size = homes.cell(builder, insertions.kernel_id, places[FRAME_SIZE].index)
            editor.redefine_as_copy(instruction, size)
            continue
        for value in instruction.inputs:
            if value.kind == "metadata":
                for wrapped in value.operands:
                    if not places.keys().isdisjoint(wrapped.globals()):
                        editor.replace(wrapped, values.poison(wrapped.type))
            elif not places.keys().isdisjoint(value.globals()):
                if not instruction.parts.understood:
                    raise LowerError(f"@{function.name} uses LDS in a '{instruction.opcode}' that ldslower cannot read")
                identity = value.identity
                if identity not in computed:
                    computed[identity] = builder.expand(value, found)
                editor.replace(value, computed[identity])


def _users_of(names: Container[str], function: Function, body: Body) -> list[Instruction]:
    """The instructions that mention one of the globals, each once."""
    users = []
    for reference in function.references:
        if reference.name in names:
            user = body.containing(reference.start)
            if user is None:
                raise LowerError(f"@{function.name} uses @{reference.name} outside its instructions")
            users.append(user)
    return list(dict.fromkeys(users))
