"""Reads metadata nodes and attachments."""

from dataclasses import dataclass
from typing import TypeAlias

from ldslower.ir.lexer import Tokens, unquote
from ldslower.ir.parser import Parser, skip_metadata
from ldslower.ir.values import Value


@dataclass(frozen=True, slots=True)
class Node:
    """The mention of a node: `!7`, or one written in place."""

    spelling: str


Field: TypeAlias = Node | Value | str | int | None
"""An integer constant is read as `int`, a metadata string as `str`, and `null` as None."""


@dataclass(frozen=True, slots=True)
class Attachment:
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
    start, end = tokens.span(first, stop)
    return Node(tokens.text[start:end])


def read_attachment(tokens: Tokens) -> Attachment:
    first = tokens.index
    kind = tokens.take()[1:]
    skip_metadata(tokens)
    return Attachment(kind, tokens, first, tokens.index)


class Metadata:
    """The numbered and named nodes of a module."""

    def __init__(self, text: str, parser: Parser) -> None:
        self._text = text
        self._parser = parser
        self.spans: dict[str, tuple[int, int]] = {}
        """What follows the `=`, by the number or name before it."""

    def tokens(self, node: Node) -> Tokens:
        if span := self.spans.get(node.spelling[1:]):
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
