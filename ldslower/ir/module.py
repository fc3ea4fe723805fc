"""One fast scan of a module: its top-level entities, and the `@names` that each mentions."""

import re

from ldslower.caching import cached_property
from ldslower.errors import LowerError
from ldslower.ir import limits
from ldslower.ir.attributes import AttributeGroups
from ldslower.ir.entities import Function, Reference, Source, Variable
from ldslower.ir.lexer import COMMENT, GAP, NAME, STRING, TOKEN, canonical, error_at, pattern, unquote
from ldslower.ir.metadata import Metadata
from ldslower.ir.parser import Parser
from ldslower.ir.parts import Templates

_START = (
    rf"(?P<sigil>[@%$!^])(?P<name>[-\w$.\\]++|{STRING}){GAP}=|attributes{GAP}(?P<group>#\d{{1,20}}+){GAP}="
    rf"|(?:target{GAP}(?P<setting>triple|datalayout)|source_filename){GAP}={GAP}(?P<string>{STRING})"
    r"|(?P<word>define|declare|module|uselistorder|uselistorder_bb)\b"
)
_ANY_START = (
    rf"[@%$!^](?:[-\w$.\\]++|{STRING}){GAP}=|target{GAP}(?:triple|datalayout)\b"
    r"|(?:define|declare|attributes|source_filename|module|uselistorder|uselistorder_bb)\b(?!:)"
)
_SHORT_FUNCTION = 4096
_ENTITY = pattern(rf"{GAP}(?P<head>{_START}|\Z)")
_SKIP = pattern(GAP)
# After a blank, one step takes the tokens that are too plain to start an entity. That only saves time.
_PLAIN_TOKENS = r"(?: (?:ptr|i\d++|x|align|internal|global|poison|\d++|addrspace\(\d\)|\[\d++)(?=[ ,\]])[,\]]?)++"
_REST = pattern(rf"(?:{_PLAIN_TOKENS}|{GAP}(?!{_ANY_START})(?:{TOKEN}))*+")
_AT_ENTITY = pattern(rf"{GAP}(?:{_ANY_START}|\Z)")
# Debug information is most of a large module, so one match skips a whole run of one-line nodes that name no global.
_PLAIN_NODES = pattern(r'(?:\n!\d++ = [^\n"@=;/]*+(?:"[^"\n]*+"[^\n"@=;/]*+)*+(?=\n!\d++ = ))++')
_NEXT_MENTION = pattern(
    rf'(?:[^"@;{{}}/]++|{STRING}|{COMMENT}|\{{[^"@;{{}}/]*+\}}(?=\s*+(?:[,)\]]|%{NAME}(?!{GAP}=))))*+'
    rf"(?:@({NAME})({GAP}\()?|([{{}}])|(?s:.))"
)


class Module:
    """A text and the places of its entities. It never changes; an `Editor` makes a new text from it."""

    def __init__(self, text: str) -> None:
        limits.check_size(len(text))
        text = text.removeprefix("\ufeff")
        if "\0" in text[:64]:
            raise LowerError("the input holds NUL bytes, so it is not UTF-8 text; save UTF-16 files as UTF-8")
        is_line_based = limits.check_nesting(text)
        self._landmarks = dict.fromkeys("@{}", -1)
        self.text = text
        self.type_spans: dict[str, tuple[int, int]] = {}
        self.parser = Parser(text, self.type_spans)
        self.groups = AttributeGroups(text)
        self.metadata = Metadata(text, self.parser)
        self.variables: dict[str, Variable] = {}
        """Global variables and aliases."""
        self.functions: dict[str, Function] = {}
        self.comdats: set[str] = set()
        self.other_references: list[Reference] = []
        """Mentions in metadata and in use-list orders."""
        self.settings: dict[str, tuple[int, int]] = {}
        """Where the strings of the triple and the data layout are."""
        self.stale_spans: list[tuple[int, int]] = []
        """ThinLTO summary entries and use-list orders, which any edit makes untrue."""
        self.first_entity = 0
        self._source = Source(
            text, self.parser, self.groups, self.metadata, Templates(text, self.parser), is_line_based
        )
        self._scan()

    @property
    def triple(self) -> str:
        start, end = self.settings.get("triple", (0, 0))
        return unquote(self.text[start:end])

    @cached_property
    def called_names(self) -> frozenset[str]:
        """The globals that any of its functions calls by name."""
        return frozenset(name for function in self.functions.values() for name in function.called_names)

    def _scan(self) -> None:
        text = self.text
        position = self.first_entity = _end(_SKIP.match(text))
        while True:
            if plain := _PLAIN_NODES.match(text, position + text.startswith("\r", position)):
                self.metadata.add_lines(*plain.span())
                position = plain.end()
            found = _ENTITY.match(text, position)
            if found is None:
                raise error_at(text, _end(_SKIP.match(text, position)), "expected a top-level entity")
            head, sigil, name, group, setting, string, word = found.groups()
            if not head:
                return
            start, position = found.span("head")
            if word == "define":
                position = self._definition(start)
            elif string:
                self.settings[setting or "source"] = found.span("string")
            else:
                after, position = position, _end(_REST.match(text, position))
                self._entity(sigil or word, name or group, start, after, position)

    def _entity(self, kind: str | None, name: str, start: int, after: int, end: int) -> None:
        if kind == "@":
            self._add(Variable(self._source, canonical(name), start, after, end, self._references(after, end)))
        elif kind == "declare":
            self._add_function(start, end, None, self._references(after, end))
        elif kind == "%":
            self.type_spans[canonical(name)] = after, end
        elif kind == "$":
            self.comdats.add(canonical(name))
        elif kind == "!":
            self.metadata.add(name, after, end)
            self.other_references += self._references(after, end)
        elif kind is None:
            self.groups.spans[name] = after, end
        elif kind != "module":
            self.stale_spans.append((start, end))

    def _references(self, position: int, end: int) -> list[Reference]:
        references = []
        if self.text.find("@", position, end) >= 0:
            while found := _NEXT_MENTION.match(self.text, position, end):
                position = found.end()
                if found[1]:
                    references.append(Reference(canonical(found[1]), found.start(1) - 1, found.end(1), bool(found[2])))
        return references

    def _definition(self, start: int) -> int:
        """Reads one function, and returns where it ends.

        Braces also enclose struct types and metadata, so the body is the last pair before the next entity.
        """
        text, position, depth, body_start = self.text, start, 0, start
        references = []
        skips_after = start + _SHORT_FUNCTION if self._source.is_line_based else len(text)
        while found := _NEXT_MENTION.match(
            text, self._skip_plain_lines(position) if position > skips_after else position
        ):
            position = found.end()
            name, parenthesis, brace = found.groups()
            if name:
                first, last = found.span(1)
                references.append(Reference(canonical(name), first - 1, last, parenthesis is not None))
            elif brace == "{":
                body_start = body_start if depth else position - 1
                depth += 1
            elif brace == "}":
                depth -= 1
                if depth == 0 and _AT_ENTITY.match(text, position):
                    self._add_function(start, position, body_start, references)
                    return position
            else:
                raise error_at(text, position - 1, f"unexpected '{text[position - 1]}'")
        raise error_at(text, start, "this function does not end")

    def _skip_plain_lines(self, position: int) -> int:
        """Moves to the next line with a name or a brace. Searching for one character is far faster than matching."""
        text, landmarks = self.text, self._landmarks
        for character, offset in landmarks.items():
            if offset < position:
                landmarks[character] = text.find(character, position) % (len(text) + 1)
        return max(position, text.rfind("\n", position, min(landmarks.values())))

    def _add_function(self, start: int, end: int, body_start: int | None, references: list[Reference]) -> None:
        if not references or not references[0].called:
            raise error_at(self.text, start, "expected the function's name and parameters")
        self._add(Function(self._source, references[0].name, start, end, body_start, references[1:]))

    def _add(self, entity: Variable | Function) -> None:
        if entity.name in self.variables or entity.name in self.functions:
            raise error_at(self.text, entity.start, f"@{entity.name} is defined twice")
        if isinstance(entity, Variable):
            self.variables[entity.name] = entity
        else:
            self.functions[entity.name] = entity


def _end(found: re.Match[str] | None) -> int:
    assert found is not None, "the pattern matches the empty string"
    return found.end()
