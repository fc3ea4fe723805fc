"""Refuses input that is too large or too deeply nested, before anything recurses over it."""

import re

from ldslower.errors import LowerError
from ldslower.ir.lexer import COMMENT, STRING, error_at

MOST_BYTES = 1 << 30
MOST_NESTING = 200

_CHUNK = 1 << 15
"""Small enough that the copies stay in the cache, and need no fresh pages from the system."""
_ONE_KIND_OF_BRACKET = bytes.maketrans(b"[{<]}>", b"((()))")
_NO_STRUCTURE = bytes(set(range(256)) - set(b'()[]{}<>";/*\n\r'))
_TEXT = re.compile(f"{STRING}|{COMMENT}")
_UP_TO_OPEN_COMMENT = re.compile(rf'(?:[^";/]++|{STRING}|{COMMENT}|"|/(?!\*))*+')
_TEXT_IN_SKELETON = re.compile(_TEXT.pattern.encode())


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise LowerError("the input is larger than the limit of 1 GiB")


class Allowance:
    """The bytes that may still be unpacked from one file. All members of an archive count against the same limit."""

    def __init__(self) -> None:
        self.left = MOST_BYTES

    def check(self, size: int) -> None:
        if size > self.left:
            raise LowerError("unpacked, the input is larger than the limit of 1 GiB")

    def take(self, size: int) -> None:
        self.check(size)
        self.left -= size


def too_deep() -> LowerError:
    return LowerError(f"the input is nested deeper than the limit of {MOST_NESTING} levels")


def _skeleton(text: str) -> bytes:
    """Only the brackets, and what starts and ends strings and comments."""
    return b"".join(
        text[start : start + _CHUNK].encode("ascii", "ignore").translate(_ONE_KIND_OF_BRACKET, _NO_STRUCTURE)
        for start in range(0, len(text), _CHUNK)
    )


def check_nesting(text: str) -> bool:
    """Refuses text that is nested too deeply. Returns whether each string and comment ends on its first line."""
    skeleton = _skeleton(text)
    has_block_comments = b"/*" in skeleton and "/*" in text
    if has_block_comments:
        # Every pattern would otherwise search to the end of the text from each comment that is not closed.
        closed = _UP_TO_OPEN_COMMENT.match(text)
        if closed and closed.end() < len(text):
            raise error_at(text, closed.end(), "this comment does not end")
        skeleton = _skeleton(_TEXT.sub("", text))
    # Two adjacent quotes are an empty string or join two strings. Removing them leaves the same brackets in strings.
    skeleton = skeleton.translate(None, b"/*").replace(b'""', b"")
    bare = _TEXT_IN_SKELETON.sub(b"", skeleton)
    is_line_based = not has_block_comments and b'"' not in bare and bare.count(b"\n") == skeleton.count(b"\n")
    brackets = bare.translate(None, b'"\n\r')
    # Each round takes off the innermost level. What is never closed stays, as a run of opening brackets.
    for _ in range(MOST_NESTING):
        shorter = brackets.replace(b"()", b"")
        if len(shorter) == len(brackets):
            break
        brackets = shorter
    if b"()" in brackets or b"(" * (MOST_NESTING + 1) in brackets:
        raise too_deep()
    return is_line_based
