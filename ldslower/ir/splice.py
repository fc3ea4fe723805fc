"""Edits to a text, applied in one pass."""

from collections.abc import Iterable
from enum import IntEnum
from string import ascii_letters, digits
from typing import NamedTuple

_IN_WORDS = frozenset(f"{ascii_letters}{digits}-$._")


class Rank(IntEnum):
    """The order of insertions at one place. A list of attributes, its instruction and the next one may all meet."""

    FIRST = 0
    PROPERTY = 1
    ATTACHMENT = 2
    OTHER = 3


class Edit(NamedTuple):
    """Replaces the characters from `start` up to `end`. If those are equal, it inserts."""

    start: int
    end: int
    text: str
    rank: Rank = Rank.OTHER


def splice(text: str, start: int, end: int, edits: Iterable[Edit]) -> list[str]:
    """The pieces of `text[start:end]` after the edits.

    Insertions of one rank at one place keep their order, and come before a replacement that starts there. A replacement
    inside a replaced stretch goes with it. Words that come to touch get a space between them.
    """
    pieces, position = [], start
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end, edit.rank)):
        if edit.start >= position:
            pieces += [text[position : edit.start], edit.text]
            position = edit.end
        elif edit.start == edit.end:
            pieces.append(edit.text)
        else:
            assert edit.end <= position, "two edits overlap"
    pieces.append(text[position:end])
    return _kept_apart(pieces)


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
