"""Tells LLVM what packing would hide from it, and what super-alignment has made true.

Accesses get alias scopes, since the fields of one struct are no longer distinct globals, and the alignment that their
offsets prove. Missing an access is harmless, since `direct_loads` states the waits that llc would base on scopes.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ldslower.analysis.accesses import Offset, VariableAccess, accesses_to
from ldslower.formats.plans import Member, Struct
from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES
from ldslower.ir.metadata import Node

_MOST_STEPS_OF_LLVM = 4
"""LLVM's pass follows a pointer through this many getelementptrs and casts."""
_MOST_SCOPES = 32
"""Each scope lists all the others, so only a struct's largest variables get one."""


class Hint(NamedTuple):
    """What is now known of one variable."""

    align: int
    """The alignment of the variable's new address."""
    former_align: int
    """The alignment that the variable had in the input."""
    scopes: tuple[Node, Node] | None = None
    """The `!alias.scope` and `!noalias` lists."""
    as_llvm: bool = False
    """Must the accesses get just what LLVM's pass would give them?"""

    def align_at(self, offset: Offset) -> int:
        return 1 if self.as_llvm and offset.is_computed else offset.align(self.align)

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


def add_hints(editor: Editor, bodies: Bodies, function: Function, hints: Mapping[str, Hint]) -> None:
    """Annotates one function's accesses to the variables that are keys of `hints`."""

    def matters(offset: Offset, claimed: int) -> bool:
        hint = hints[offset.variable]
        if hint.as_llvm and offset.steps > _MOST_STEPS_OF_LLVM:
            return False
        align = hint.align_at(offset)
        is_news = not offset.is_computed or align > hint.former_align
        return hint.scopes is not None or (is_news and claimed < align)

    for found in accesses_to(bodies, function, hints, matters):
        if matters(found.offset, found.claimed_align):
            _annotate(editor, found, hints[found.offset.variable])


def _annotate(editor: Editor, found: VariableAccess, hint: Hint) -> None:
    access, align = found.instruction, hint.align_at(found.offset)
    if access.opcode in ACCESSES and align > found.claimed_align:
        editor.set_align(access, align)
    for kind, added in hint.attachments:
        present = access.attachment(kind)
        editor.attach(access, kind, editor.joined(present, added) if present else added)
