"""Tells LLVM what packing would hide from it, and what super-alignment has made true.

Accesses get alias scopes, since the fields of one struct are no longer distinct globals, and the alignment that their
offsets prove. Missing an access is harmless, so pointers are followed through getelementptrs and casts only.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.metadata import Node
from ldslower.ir.plain import Strides, annotate, plain_access, step_bits
from ldslower.ir.types import Type
from ldslower.ir.values import Value
from ldslower.plan.edits import Member, Struct

_DERIVING = ("getelementptr", "addrspacecast", "bitcast")
_MOST_SCOPES = 32
"""Each scope lists all the others, so only a struct's largest variables get one."""


class Hint(NamedTuple):
    align: int
    """Of the address that the name stands for."""
    former_align: int
    """What LLVM knew of the variable already."""
    scopes: tuple[Node, Node] | None = None
    """The `!alias.scope` and `!noalias` lists."""

    @property
    def attachments(self) -> list[tuple[str, Node]]:
        return list(zip(("alias.scope", "noalias"), self.scopes or (), strict=False))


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


class Hinter:
    def __init__(self, editor: Editor, bodies: Bodies) -> None:
        self._editor = editor
        self._bodies = bodies
        self._strides = Strides()

    def add(self, function: Function, hints: Mapping[str, Hint]) -> None:
        """`hints` is by the names of globals."""
        known = {f"@{name}": hint for name, hint in hints.items()}

        def is_wanted(name: str, stated_align: int) -> bool:
            return name in known and (known[name].scopes is not None or stated_align < known[name].align)

        for instruction in self._bodies.lds_instructions(function, is_wanted):
            if access := plain_access(instruction):
                if hint := known.get(access.pointer):
                    annotate(self._editor, access, hint.align, hint.attachments)
            elif instruction.opcode in ACCESSES:
                if instruction.pointer is not None and (hint := _of_value(instruction.pointer, known)):
                    _annotate(self._editor, instruction, hint)
            elif instruction.opcode in _DERIVING and instruction.name and (hint := self._of_result(instruction, known)):
                known[f"%{instruction.name}"] = hint

    def _of_result(self, instruction: Instruction, known: Mapping[str, Hint]) -> Hint | None:
        is_indexing = instruction.opcode == "getelementptr"
        if is_indexing and (found := self._strides.of(instruction)):
            return _stepped(known.get(found[0]), *found[1:])
        if not instruction.parts.understood:
            return None
        return _derived(instruction.operands, instruction.parts.type if is_indexing else None, known)


def _of_value(value: Value, known: Mapping[str, Hint]) -> Hint | None:
    if value.kind == "expression" and value.name in _DERIVING:
        return _derived(value.operands, value.element, known)
    return known.get(value.spelling) if value.kind in ("global", "local") else None


def _derived(operands: tuple[Value, ...], element: Type | None, known: Mapping[str, Hint]) -> Hint | None:
    hint = _of_value(operands[0], known)
    return hint if hint is None or element is None else _stepped(hint, *step_bits(element, operands[1:]))


def _stepped(hint: Hint | None, bits: int, is_variable: bool) -> Hint | None:
    if hint is None:
        return None
    bits |= hint.align
    if is_variable and bits & -bits <= hint.former_align and not hint.scopes:
        return None
    return Hint(bits & -bits, hint.former_align, hint.scopes)


def _annotate(editor: Editor, access: Instruction, hint: Hint) -> None:
    accessed = access.parts.type if access.opcode == "load" else access.operands[access.opcode != "store"].type
    if hint.align > (access.parts.align or accessed.align):
        editor.set_align(access, hint.align)
    for kind, added in hint.attachments:
        present = access.attachment(kind)
        editor.attach(access, kind, editor.joined(present, added) if present else added)
