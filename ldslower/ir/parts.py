"""What an instruction is made of. Most instructions differ from an earlier one only in names, and copy its parts."""

from collections.abc import Callable
from dataclasses import dataclass

from ldslower.caching import cached_property
from ldslower.ir import types
from ldslower.ir.attributes import Attribute, AttributeList
from ldslower.ir.lexer import Tokens, UnreadTokens, canonical, pattern
from ldslower.ir.metadata import Attachment
from ldslower.ir.parser import Parser
from ldslower.ir.types import Type
from ldslower.ir.values import Value

# The name of a value or a block, or the number of a node. The names that clang gives to types are no blanks.
_BLANK = pattern(r"([%@!])((?<!!)(?!struct\.|class\.|union\.)[-\w$.]++|\d++(?![-\w$.\\]))")


@dataclass(slots=True)
class Parts:
    """What an instruction is made of."""

    tokens: Tokens
    understood: bool = True
    """Could it be parsed? If not, `operands` holds every name that it mentions, and it may do anything to them."""
    flags: tuple[str, ...] = ()
    """The words before the first type: `volatile`, `inbounds`, a predicate, an atomicrmw's operation."""
    type: Type = types.UNKNOWN
    """What is loaded, allocated, indexed or returned by a call; a cast's or a phi's result."""
    type_tokens: tuple[int, int] = (0, 0)
    operands: tuple[Value, ...] = ()
    """In the order written. A call's are its arguments; a phi's are its incoming values."""
    labels: tuple[Value, ...] = ()
    """A terminator's successors, or a phi's incoming blocks."""
    indices: tuple[int, ...] = ()
    """The path of an extractvalue or insertvalue."""
    callee: Value | None = None
    attributes: AttributeList | None = None
    bundles: tuple[tuple[str, tuple[Value, ...]], ...] = ()
    ordering: str = ""
    scope: str = ""
    space: int = types.FLAT
    align: int | None = None
    align_token: int = 0
    attachments: tuple[Attachment, ...] = ()


class _Template:
    """The parts of one instruction, as a model for those that differ from it only in their blanks."""

    def __init__(self, model: Parts) -> None:
        self._model = model

    @cached_property
    def blanks(self) -> dict[int, int] | None:
        """The number of each blank, by its token. None if one could change the parse, as the name of a type does."""
        model, tokens = self._model, self._model.tokens
        outer = filter(None, (*model.operands, *model.labels, model.callee))
        named = (inner for value in outer for inner in value.walk() if inner.kind in ("local", "global"))
        harmless = [value.value_tokens for value in named] + [(one.first + 1, one.stop) for one in model.attachments]
        token_at = {tokens.spans[first]: first for first, stop in harmless if stop == first + 1}
        spans = [found.span() for found in _BLANK.finditer(tokens.text, tokens.start, tokens.end)]
        if model.bundles or not all(span in token_at for span in spans):
            return None
        return {token_at[span]: number for number, span in enumerate(spans)}

    def filled(self, tokens: Tokens, blanks: dict[int, int], names: list[str]) -> Parts:
        model, listed = self._model, self._model.attributes
        if listed is not None:
            items = [Attribute(one.key, one.value, tokens, one.first, one.stop) for one in listed.items]
            listed = AttributeList(tuple(items), tokens, listed.stop)
        return Parts(
            tokens,
            True,
            model.flags,
            model.type,
            model.type_tokens,
            _copies(model.operands, tokens, blanks, names),
            model.labels and _copies(model.labels, tokens, blanks, names),
            model.indices,
            model.callee and _copies((model.callee,), tokens, blanks, names)[0],
            listed,
            (),
            model.ordering,
            model.scope,
            model.space,
            model.align,
            model.align_token,
            model.attachments
            and tuple([Attachment(one.kind, tokens, one.first, one.stop) for one in model.attachments]),
        )


def _copies(models: tuple[Value, ...], tokens: Tokens, blanks: dict[int, int], names: list[str]) -> tuple[Value, ...]:
    values = []
    for one in models:
        place = one.value_tokens
        name = canonical(names[blanks[place[0]]]) if place[0] in blanks else one.name
        inner = one.operands and _copies(one.operands, tokens, blanks, names)
        values.append(
            Value(one.kind, one.type, name, inner, one.element, one.attributes, tokens, one.type_tokens, place)
        )
    return tuple(values)


class Templates:
    """Those of one module, by the text around their blanks."""

    def __init__(self, text: str, parser: Parser) -> None:
        self._text = text
        self._parser = parser
        self._known: dict[str, _Template] = {}

    def parts(self, opcode: str, start: int, end: int, parse: Callable[[str, Parser, Tokens], Parts]) -> Parts:
        """What `parse` gives for the operands in this stretch of the text."""
        pieces = _BLANK.split(self._text[start:end])
        names = pieces[2::3]
        pieces[2::3] = "0" * len(names)
        key = f"{opcode} {''.join(pieces)}"
        template = self._known.get(key)
        if template and (blanks := template.blanks) is not None:
            return template.filled(UnreadTokens(self._text, start, end), blanks, names)
        parts = parse(opcode, self._parser, Tokens(self._text, start, end))
        # The values of a debug record have no tokens.
        if template is None and opcode != "#dbg":
            self._known[key] = _Template(parts)
        return parts
