"""The lexical grammar of LLVM IR: tokens, names and strings.

A name is kept without its sigil and spelled as LLVM would print it (`x`, `0`, `"a b"`), so that equal names are
equal strings and any of them can be written back safely.
"""

import re

from ldslower.caching import cached_property
from ldslower.errors import ReadError

STRING = r'"[^"]*+"'
COMMENT = r";[^\n\r]*+|/\*(?s:.*?)\*/"
GAP = rf"\s*+(?:(?:{COMMENT})\s*+)*+"
NAME = rf"(?:[-\w$.]++|{STRING})"
NUMBER = r"[-+]?(?:0x[\w.]++(?:(?<=[pP])[-+]\d++)?|\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?)|[-+](?:inf|[qs]?nan)\b"
TOKEN = rf"[%@$#^]{NAME}|c?{STRING}|[A-Za-z_]\w*+|{NUMBER}|![-\w$.\\]++|\.\.\.|\S"
LDS_SPACE = rf"addrspace{GAP}\({GAP}(?:[su]0x)?0*+3{GAP}\)"


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII)


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NEXT_TOKEN = pattern(rf"{GAP}({TOKEN}|\Z)")
_BARE_NAME = pattern(r"[-A-Za-z$._][-\w$.]*")
_ESCAPED = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
_NEEDS_ESCAPE = re.compile(rb"[^ !#-\[\]-~]")
# Python refuses to convert very long digit strings.
_INTEGER = pattern(r"-?\d{1,99}|([su])0x([0-9A-Fa-f]++)")
_SMALL_INTEGERS = {str(number): number for number in range(257)}
_OPENING = frozenset("([{<")
_CLOSING = frozenset(")]}>")


def unquote(spelling: str) -> str:
    """The text that a name or a string stands for."""
    if not spelling.startswith('"'):
        return spelling
    if "\\" not in spelling:
        return spelling[1:-1]
    raw = spelling[1:-1].encode("utf-8", "surrogateescape")
    raw = _ESCAPED.sub(lambda found: b"\\" if found[1] == b"\\" else bytes([int(found[1], 16)]), raw)
    return raw.decode("utf-8", "surrogateescape")


def quote(text: str) -> str:
    """A string literal that stands for `text`."""
    raw = _NEEDS_ESCAPE.sub(lambda found: b"\\%02X" % found[0][0], text.encode("utf-8", "surrogateescape"))
    return f'"{raw.decode("ascii")}"'


def name_for(text: str) -> str:
    """The name that stands for `text`."""
    return text if _BARE_NAME.fullmatch(text) else quote(text)


def canonical(spelling: str) -> str:
    """The one spelling of a name that was read without its sigil."""
    if spelling >= "1" and len(spelling) <= 20:
        return spelling
    if spelling[0] == '"':
        return name_for(unquote(spelling))
    if spelling.isdigit():
        if len(spelling) > 20:
            raise ReadError(f"the number {spelling[:20]}... is too large for a name")
        return spelling.lstrip("0") or "0"
    return spelling


def integer_of(token: str) -> int | None:
    """LLVM takes the highest bit that is set after `s0x` for the sign."""
    if token in _SMALL_INTEGERS:
        return _SMALL_INTEGERS[token]
    if (found := _INTEGER.fullmatch(token)) is None:
        return None
    number = int(found[2], 16) if found[1] else int(token)
    return number - (1 << number.bit_length()) if number and found[1] == "s" else number


def error_at(text: str, offset: int, message: str) -> ReadError:
    line = text.count("\n", 0, offset) + 1
    return ReadError(f"line {line}: {message}")


class Tokens:
    """A cursor over the tokens of a stretch of text. The last token is the empty string."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.start = start
        self.end = end
        self.items: list[str] = _NEXT_TOKEN.findall(text, start, end)
        self.index = 0

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        # Most tokens are only read, so their places are found when an edit first needs one.
        return [found.span(1) for found in _NEXT_TOKEN.finditer(self.text, self.start, self.end)]

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """The offsets in the text of the tokens from `first` up to `stop`."""
        return self.spans[first][0], self.spans[stop - 1][1]

    def peek(self, ahead: int = 0) -> str:
        index = self.index + ahead
        return self.items[index] if index < len(self.items) else ""

    def take(self) -> str:
        token = self.items[self.index]
        if not token:
            raise self.error("unexpected end")
        self.index += 1
        return token

    def accept(self, token: str) -> bool:
        if self.items[self.index] != token:
            return False
        self.index += 1
        return True

    def expect(self, token: str) -> None:
        if self.items[self.index] != token:
            raise self.error(f"expected '{token}'")
        self.index += 1

    def integer(self) -> int:
        number = integer_of(self.take())
        if number is None or not 0 <= number < 1 << 64:
            raise self.error("expected a number")
        return number

    def skip_group(self) -> None:
        """Moves past one token, or past a whole bracketed group if the token opens one."""
        depth = 0
        while True:
            token = self.take()
            depth += (token in _OPENING) - (token in _CLOSING)
            if depth <= 0:
                return

    def error(self, message: str) -> ReadError:
        return error_at(self.text, self.spans[self.index][0], message)


class UnreadTokens(Tokens):
    """Tokens whose meaning is known already, so that they are split only if something looks at them."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.start = start
        self.end = end
        self.index = 0

    @cached_property
    def items(self) -> list[str]:  # type: ignore[override]
        return _NEXT_TOKEN.findall(self.text, self.start, self.end)
