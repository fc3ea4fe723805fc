"""Reads function attributes: those written on a function or a call, and those in attribute groups."""

from typing import NamedTuple

from ldslower.ir.lexer import Tokens, unquote
from ldslower.ir.parser import skip_attribute

MEMORY_CLAIMS = frozenset(
    {"memory", "readnone", "readonly", "writeonly", "argmemonly", "speculatable"}
    | {"inaccessiblememonly", "inaccessiblemem_or_argmemonly"}
)
"""What a function can no longer claim once it is given a new access to memory."""

# What may follow the attributes of a function or a call.
_ENDINGS = frozenset({"section", "partition", "comdat", "gc", "prefix", "prologue", "personality", "to"})


class Attribute(NamedTuple):
    """One attribute, and the tokens that spell it."""

    key: str
    """`nounwind`, `memory`, `target-cpu`, or `#3` for the mention of a group."""
    value: str
    tokens: Tokens
    first: int
    stop: int

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens.span(self.first, self.stop)

    @property
    def spelling(self) -> str:
        start, end = self.span
        return self.tokens.text[start:end]


class AttributeList(NamedTuple):
    """The attributes as one function or call lists them, with groups not yet expanded."""

    items: tuple[Attribute, ...]
    tokens: Tokens
    stop: int

    @property
    def end(self) -> int:
        """Where one more attribute can be written."""
        return self.tokens.spans[self.stop - 1][1]


def read_attributes(tokens: Tokens) -> AttributeList:
    items = []
    while (token := tokens.peek()) and token not in _ENDINGS and (token[0] in '#"' or token.isidentifier()):
        if token == "align" and tokens.peek(1) != "=":
            # A function's alignment may stand among its attributes, or after them.
            if not tokens.peek(2).startswith(("#", '"')):
                break
            skip_attribute(tokens)
            continue
        first = tokens.index
        key = unquote(skip_attribute(tokens))
        value = unquote("".join(tokens.items[first + 1 : tokens.index]).removeprefix("="))
        items.append(Attribute(key, value, tokens, first, tokens.index))
    return AttributeList(tuple(items), tokens, tokens.index)


class AttributeGroups:
    """The `attributes #N = {...}` of a module, parsed on demand."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._parsed: dict[str, tuple[Attribute, ...]] = {}
        self._merged: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        self.spans: dict[str, tuple[int, int]] = {}

    def members(self, group: str) -> tuple[Attribute, ...]:
        if group not in self._parsed:
            # LLVM reads the mention of a group that is not defined as an empty one.
            tokens = Tokens(self._text, *self.spans.get(group, (0, 0)))
            tokens.accept("{")
            self._parsed[group] = read_attributes(tokens).items
        return self._parsed[group]

    def resolve(self, listed: AttributeList) -> dict[str, str]:
        """Every attribute that a list gives, by key. The result is shared, so it must not be changed."""
        identity = tuple([item[:2] for item in listed.items])
        if identity not in self._merged:
            merged = {key: value for key, value in identity if not key.startswith("#")}
            for key, _ in identity:
                if key.startswith("#"):
                    merged.update((member.key, member.value) for member in self.members(key))
            self._merged[identity] = merged
        return self._merged[identity]
