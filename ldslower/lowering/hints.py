"""Tells LLVM what packing would hide from it, and what super-alignment has made true.

Accesses get alias scopes, since the fields of one struct are no longer distinct globals, and the alignment that their
offsets prove. Missing an access is harmless, so pointers are followed through getelementptrs and casts only.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ldslower.ir import types
from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.metadata import Node
from ldslower.ir.values import Value, index_steps
from ldslower.plan.edits import Member, Struct

_MOST_SCOPES = 32
"""Each scope lists all the others, so only a struct's largest variables get one."""


@dataclass(frozen=True)
class Hint:
    align: int
    """Of the address that the name stands for."""
    former_align: int
    """What LLVM knew of the variable already."""
    scopes: tuple[Node, Node] | None = None
    """The `!alias.scope` and `!noalias` lists."""


class Scopes:
    """The alias scopes of one struct's variables."""

    def __init__(self, editor: Editor, struct: Struct) -> None:
        self._editor = editor
        self._struct = struct
        named = sorted((member for member in struct.members if member.name), key=lambda member: -member.size)
        self._members = {member.name: member for member in named[:_MOST_SCOPES]}
        self._nodes: dict[Member, Node] = {}

    def lists_for(self, name: str) -> tuple[Node, Node] | None:
        member, editor = self._members.get(name), self._editor
        if member is None:
            return None
        apart = [
            other
            for other in self._members.values()
            if other.offset >= member.offset + member.size or member.offset >= other.offset + other.size
        ]
        if not apart:
            return None
        if not self._nodes:
            domain = editor.distinct_node(self._struct.name)
            self._nodes = {other: editor.distinct_node(domain) for other in self._members.values()}
        return editor.node(self._nodes[member]), editor.node(*(self._nodes[other] for other in apart))


def add_hints(editor: Editor, bodies: Bodies, function: Function, hints: Mapping[str, Hint]) -> None:
    known: dict[str, Hint] = {}

    def is_wanted(name: str, stated_align: int) -> bool:
        hint = (hints if name[0] == "@" else known).get(name[1:])
        return hint is not None and (hint.scopes is not None or stated_align < hint.align)

    for instruction in bodies.lds_instructions(function, is_wanted):
        opcode = instruction.opcode
        if opcode in ACCESSES:
            if instruction.pointer is not None and (hint := _of_value(instruction.pointer, hints, known)):
                _annotate(editor, instruction, hint)
        elif (
            opcode in ("getelementptr", "addrspacecast", "bitcast")
            and instruction.name
            and instruction.parts.understood
        ):
            element = instruction.parts.type if opcode == "getelementptr" else None
            if hint := _derived(instruction.operands, element, hints, known):
                known[instruction.name] = hint


def _of_value(value: Value, hints: Mapping[str, Hint], known: Mapping[str, Hint]) -> Hint | None:
    if value.kind == "expression" and value.name in ("getelementptr", "addrspacecast", "bitcast"):
        return _derived(value.operands, value.element, hints, known)
    return hints.get(value.name) if value.kind == "global" else known.get(value.name) if value.kind == "local" else None


def _derived(
    operands: tuple[Value, ...], element: types.Type | None, hints: Mapping[str, Hint], known: Mapping[str, Hint]
) -> Hint | None:
    hint = _of_value(operands[0], hints, known)
    if hint is None or element is None:
        return hint
    offset, variable = index_steps(element, operands[1:])
    bits = hint.align | offset | (not element.sized)
    for _, stride in variable:
        bits |= stride
    align = bits & -bits
    if variable and align <= hint.former_align and not hint.scopes:
        return None
    return Hint(align, hint.former_align, hint.scopes)


def _annotate(editor: Editor, access: Instruction, hint: Hint) -> None:
    accessed = access.parts.type if access.opcode == "load" else access.operands[access.opcode != "store"].type
    if hint.align > (access.parts.align or accessed.align):
        editor.set_align(access, hint.align)
    for kind, added in zip(("alias.scope", "noalias"), hint.scopes or (), strict=False):
        present = access.attachment(kind)
        editor.attach(access, kind, editor.joined(present, added) if present else added)
