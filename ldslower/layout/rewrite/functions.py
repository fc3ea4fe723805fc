"""Rewrites the mentions of LDS variables in a function."""

from bisect import bisect_left
from collections.abc import Container, Mapping
from operator import attrgetter

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.caching import cached_property
from ldslower.errors import LowerError
from ldslower.formats import records
from ldslower.formats.plans import Place
from ldslower.ir import types, values
from ldslower.ir.body import Bodies, Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function, Reference
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value
from ldslower.layout.rewrite.homes import Homes


class Insertions:
    """The edits to one function. Its body is split into instructions only if code is inserted into it."""

    def __init__(self, editor: Editor, bodies: Bodies, function: Function) -> None:
        self._editor = editor
        self._bodies = bodies
        self.function = function
        self._kernel_id: Value | None = None
        self._replaced: set[Reference] = set()

    @cached_property
    def into(self) -> FunctionEditor:
        return FunctionEditor(self._editor, self._bodies[self.function])

    def kernel_id(self) -> Value:
        self._kernel_id = self._kernel_id or self.into.at_entry().call(records.KERNEL_ID, types.I32)
        return self._kernel_id

    def replace(self, operand: Value, new: Value) -> None:
        """Replaces a whole operand. `new` must account for every global that it mentions."""
        self._editor.replace(operand, new)
        references = self.function.references
        first, stop = (bisect_left(references, offset, key=attrgetter("start")) for offset in operand.span)
        self._replaced.update(references[first:stop])

    def replace_other_mentions(self, constants: Mapping[str, Value]) -> None:
        """Call it after `replace`. A constant can stand wherever a global can, so no instruction need be parsed."""
        for reference in self.function.references:
            if reference.name in constants and reference not in self._replaced:
                self._editor.replace(reference, constants[reference.name])


def look_up_mentions(
    insertions: Insertions, homes: Homes, places: Mapping[str, Place], constants: Mapping[str, Value]
) -> None:
    """Looks each variable up once, at the entry. Constant expressions that hold its address are computed there too.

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
                        insertions.replace(wrapped, values.poison(wrapped.type))
            elif not places.keys().isdisjoint(value.globals()):
                if not instruction.parts.understood:
                    raise LowerError(f"@{function.name} uses LDS in a '{instruction.opcode}' that ldslower cannot read")
                identity = value.identity
                if identity not in computed:
                    computed[identity] = builder.expand(value, found)
                insertions.replace(value, computed[identity])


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
