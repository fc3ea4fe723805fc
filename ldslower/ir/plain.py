"""Reads accesses and getelementptrs that are spelled as LLVM prints them, far faster than the parser does.

A large module has thousands, and hints need little of each. For any other spelling the answer is None.
"""

from typing import NamedTuple

from ldslower.ir.editor import Editor
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import pattern
from ldslower.ir.metadata import Node
from ldslower.ir.types import Type
from ldslower.ir.values import Value, index_steps

_POINTER = r", ptr addrspace\(3\) ([%@](?:[1-9]\d*|[-A-Za-z$._][-\w$.]*))"
_INDEXING = pattern(rf'([^\n";@]*){_POINTER}((?:, i\d+ %?[-\w$.]+)+)(?:, !.*)?')
_ACCESS = pattern(rf'[^\n";]*{_POINTER}, align (\d{{1,10}})(?:, !(?!alias\.scope |noalias )[\w.]+ !\d+)*')
_LOCAL = pattern(r"%[-\w$.]+")


class Access(NamedTuple):
    """A load or a store that has no alias scopes yet."""

    pointer: str
    align: int
    align_span: tuple[int, int]
    end: int


def plain_access(instruction: Instruction) -> Access | None:
    if instruction.opcode not in ("load", "store"):
        return None
    found = _ACCESS.fullmatch(instruction.source.text, instruction.operands_start, instruction.end)
    return Access(found[1], int(found[2]), found.span(2), instruction.end) if found else None


def annotate(editor: Editor, access: Access, align: int, attachments: list[tuple[str, Node]]) -> None:
    if align > access.align:
        editor.splice(access.align_span, str(align))
    if attachments:
        editor.insert(access.end, "".join(f", !{kind} {node.spelling}" for kind, node in attachments))


def step_bits(element: Type, indices: tuple[Value, ...]) -> tuple[int, bool]:
    """A number whose lowest set bit divides the offset, and whether the offset depends on a run-time value."""
    bits, variable = index_steps(element, indices)
    for _, stride in variable:
        bits |= stride
    return bits | (not element.sized), bool(variable)


class Strides:
    """For one module."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], tuple[int, bool]] = {}

    def of(self, instruction: Instruction) -> tuple[str, int, bool] | None:
        """The base's `@name` or `%name`, and then as `step_bits`."""
        found = _INDEXING.fullmatch(instruction.source.text, instruction.operands_start, instruction.end)
        if found is None:
            return None
        shape = found[1], _LOCAL.sub("%", found[3])
        if shape not in self._known:
            if not instruction.parts.understood:
                return None
            self._known[shape] = step_bits(instruction.parts.type, instruction.operands[1:])
        return found[2], *self._known[shape]
