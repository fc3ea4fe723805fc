"""Reads metadata nodes and attachments."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeAlias

from ldslower.caching import cached_property
from ldslower.ir.lexer import Tokens, pattern, unquote
from ldslower.ir.parser import Parser, skip_metadata
from ldslower.ir.values import Value

_LINE = pattern(r"\n!(\d++) = ([^\n]*+)")
_LINE_NUMBER = pattern(r"\n!(\d++)")


@dataclass(frozen=True, slots=True)
class Node:
    """The mention of a node: `!7`, or one written in place."""

    spelling: str


Field: TypeAlias = Node | Value | str | int | None
"""An integer constant is read as `int`, a metadata string as `str`, and `null` as None."""


class Attachment(NamedTuple):
    """One `!kind !node` on an instruction or a global."""

    kind: str
    tokens: Tokens
    first: int
    """The token that names the kind."""
    stop: int

    @property
    def node(self) -> Node:
        return _node(self.tokens, self.first + 1, self.stop)

    @property
    def node_span(self) -> tuple[int, int]:
        return self.tokens.span(self.first + 1, self.stop)

    @property
    def span(self) -> tuple[int, int]:
        """The whole attachment, with the comma before it."""
        return self.tokens.span(self.first - (self.tokens.items[self.first - 1] == ","), self.stop)


def _node(tokens: Tokens, first: int, stop: int) -> Node:
    if stop == first + 1:
        return Node(tokens.items[first])
    if stop == first + 2 and tokens.items[first + 1].isdigit():
        return Node("".join(tokens.items[first:stop]))
    start, end = tokens.span(first, stop)
    return Node(tokens.text[start:end])


def read_attachment(tokens: Tokens) -> Attachment:
    first = tokens.index
    kind = unquote(f'"{tokens.take()[1:]}"')
    skip_metadata(tokens)
    return Attachment(kind, tokens, first, tokens.index)


def node_of(kind: str, attachments: Iterable[Attachment]) -> Node | None:
    for found in attachments:
        if found.kind == kind:
            return found.node
    return None


class Metadata:
    """The numbered and named nodes of a module."""

    def __init__(self, text: str, parser: Parser) -> None:
        self._text = text
        self._parser = parser
        self._spans: dict[str, tuple[int, int]] = {}
        self._lines: list[tuple[int, int]] = []

    def add(self, name: str, start: int, end: int) -> None:
        """Notes where the text after `!name =` is."""
        self._spans[name] = start, end

    def add_lines(self, start: int, end: int) -> None:
        """Notes a stretch with one numbered node on each line. Few of them are ever read."""
        self._lines.append((start, end))

    @property
    def spans(self) -> dict[str, tuple[int, int]]:
        """What follows each `=`, by the number or name before it."""
        while self._lines:
            self._spans.update((found[1], found.span(2)) for found in _LINE.finditer(self._text, *self._lines.pop()))
        return self._spans

    @cached_property
    def first_free_number(self) -> int:
        in_lines = (number for span in self._lines for number in _LINE_NUMBER.findall(self._text, *span))
        return 1 + max(map(int, chain(filter(str.isdigit, self._spans), in_lines)), default=-1)

    def _span(self, name: str) -> tuple[int, int] | None:
        if name in self._spans or not name.isdigit():
            return self._spans.get(name)
        if found := self._bisect(int(name)):
            return found
        return self.spans.get(name)

    def _bisect(self, number: int) -> tuple[int, int] | None:
        """Finds a node quickly if the nodes are in order, as LLVM prints them."""
        run = bisect_right(self._lines, number, key=lambda span: self._number_at(span[0])) - 1
        if run < 0:
            return None
        start, end = self._lines[run]
        offset = start + bisect_left(range(start, end), number, key=self._number_at)
        found = _LINE.match(self._text, offset, end)
        return found.span(2) if found and int(found[1]) == number else None

    def _number_at(self, offset: int) -> int:
        found = _LINE_NUMBER.match(self._text, self._text.rfind("\n", 0, offset + 1))
        assert found is not None
        return int(found[1])

    def tokens(self, node: Node) -> Tokens:
        if span := self._span(node.spelling[1:]):
            tokens = Tokens(self._text, *span)
        else:
            tokens = Tokens(node.spelling, 0, len(node.spelling))
        tokens.accept("distinct")
        return tokens

    def fields(self, node: Node) -> list[Field]:
        """The fields of a plain `!{...}` node; none for any other."""
        tokens = self.tokens(node)
        fields: list[Field] = []
        if tokens.accept("!") and tokens.accept("{"):
            while not tokens.accept("}"):
                fields.append(self._field(tokens))
                tokens.accept(",")
        return fields

    def specialised(self, node: Node) -> tuple[str, dict[str, str]]:
        """The kind of a node such as `!DIFile(filename: "a.c")`, and each of its labelled fields as it is spelled."""
        tokens = self.tokens(node)
        kind, fields = tokens.take()[1:], {}
        if not tokens.accept("("):
            return "", {}
        while not tokens.accept(")"):
            label = tokens.take() if tokens.peek(1) == ":" else ""
            tokens.accept(":")
            first = tokens.index
            while tokens.peek() not in (",", ")"):
                tokens.skip_group()
            fields[label] = " ".join(tokens.items[first : tokens.index])
            tokens.accept(",")
        return kind, fields

    def named(self, name: str) -> list[Field]:
        return self.fields(Node(f"!{name}"))

    def integers(self, node: Node | None) -> list[int]:
        return [field for field in self.fields(node) if isinstance(field, int)] if node else []

    def _field(self, tokens: Tokens) -> Field:
        if tokens.accept("null"):
            return None
        if tokens.peek() == "!" and tokens.peek(1).startswith('"'):
            tokens.take()
            return unquote(tokens.take())
        if tokens.peek().startswith("!"):
            first = tokens.index
            skip_metadata(tokens)
            return _node(tokens, first, tokens.index)
        value = self._parser.typed(tokens)
        return value if value.integer is None else value.integer
