"""Edits to a text, applied in one pass."""

from collections.abc import Iterable
from enum import IntEnum
from string import ascii_letters, digits

import msgspec

from ldslower.errors import LowerError
from ldslower.ir.lexer import error_at

_IN_WORDS = frozenset(f"{ascii_letters}{digits}-$._")


class Rank(IntEnum):
    """What an insertion is. Those at one place are written in this order.

    That matters at the end of an instruction, which may get attributes and metadata, and be followed by new code.
    """

    ATTRIBUTE_GROUP = 0
    PROPERTY = 1
    ATTACHMENT = 2
    STATEMENT = 3


class Edit(msgspec.Struct, frozen=True, gc=False):
    """Replaces the characters from `start` up to `end`. If those are equal, it inserts."""

    start: int
    end: int
    text: str
    rank: Rank = Rank.STATEMENT
    discards: bool = False
    """Does `text` owe nothing to the characters that it replaces? Empty text never does, so it need not say so."""


def splice(text: str, start: int, end: int, edits: Iterable[Edit]) -> list[str]:
    """The pieces of `text[start:end]` after the edits.

    Insertions of one rank at one place keep their order, and come before a replacement that starts there. Words that
    come to touch get a space between them.

    Edits must not overlap, since one of them would be lost. There are two exceptions. The very same replacement may be
    asked for again. And where a stretch is deleted or discarded, the edits to parts of it go with it. Whole statements
    that were inserted there are no part of it, so they stay.
    """
    pieces, last = [], Edit(start, start, "")
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end, edit.rank)):
        if edit.start >= last.end:
            pieces += [text[last.end : edit.start], edit.text]
            last = edit
        elif _is_discarded_by(last, edit):
            if edit.start == edit.end and edit.rank == Rank.STATEMENT:
                pieces.append(edit.text)
        elif (edit.start, edit.end, edit.text) != (last.start, last.end, last.text):
            place = error_at(text, edit.start, f"ldslower tried to write both '{last.text}' and '{edit.text}' here")
            raise LowerError(f"{place}; that is a fault in ldslower, so please report it")
    pieces.append(text[last.end : end])
    return _kept_apart(pieces)


def _is_discarded_by(outer: Edit, edit: Edit) -> bool:
    is_part = edit.end <= outer.end and (edit.start, edit.end) != (outer.start, outer.end)
    return is_part and (outer.discards or not outer.text)


def _kept_apart(pieces: list[str]) -> list[str]:
    spaced, last = [], ""
    for piece in filter(None, pieces):
        if last in _IN_WORDS and piece[0] in _IN_WORDS:
            spaced.append(" ")
        spaced.append(piece)
        last = piece[-1]
    return spaced


def whole_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a stretch to its lines, if nothing else stands on them."""
    before = start
    while before and text[before - 1] in " \t":
        before -= 1
    after = end
    while after < len(text) and text[after] in " \t\r":
        after += 1
    if (before == 0 or text[before - 1] == "\n") and text[after : after + 1] == "\n":
        return before, after + 1
    return start, end
