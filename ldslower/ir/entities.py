"""Global variables, aliases and functions. Each is parsed only as far as it is asked about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec

from ldslower.caching import cached_property
from ldslower.ir import types
from ldslower.ir.attributes import AttributeGroups, AttributeList, read_attributes
from ldslower.ir.lexer import COMMENT, GAP, NAME, STRING, TOKEN, Tokens, error_at, pattern, unquote
from ldslower.ir.lexer import canonical as canonical_name
from ldslower.ir.metadata import Attachment, Metadata, Node, node_of, read_attachment
from ldslower.ir.parser import Parser, address_space, skip_attribute, starts_type
from ldslower.ir.parts import Templates
from ldslower.ir.types import Type
from ldslower.ir.values import Value, local

LOCAL_LINKAGES = frozenset({"private", "internal"})
REPLACEABLE_LINKAGES = frozenset({"weak", "linkonce", "common", "extern_weak"})
"""The linker may choose another module's definition, which need not be like this one."""
LINKAGES = LOCAL_LINKAGES | {"available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"}
LINKAGES |= {"common", "appending", "extern_weak", "external"}
LINKAGE_WORDS = LINKAGES | {"hidden", "protected", "default", "dso_local", "dso_preemptable", "dllexport"}
USED_LISTS = ("llvm.used", "llvm.compiler.used")
KERNEL_CONVENTIONS = frozenset({"amdgpu_kernel", "spir_kernel", "cc91", "cc76"})
_KIND = r"(?:global|constant|alias|ifunc)\b"
_VARIABLE_HEAD = pattern(rf"(?:{GAP}(?!{_KIND})(?:{TOKEN}))*+{GAP}{_KIND}")
# What an indirect call has just before its arguments. Some other things match too.
_COMPUTED_CALLEE = pattern(rf'(?:%{NAME}|[)"]|null|undef|poison|zeroinitializer){GAP}\(')
_CLAIM = pattern(r'#\d|"amdgpu-|memory|readnone|readonly|writeonly|memonly|speculatable|\\')
_RESULT_FLAG = "contract|fast|nnan|ninf|nsz|arcp|afn|reassoc|noundef"
_ASSEMBLY_CALL = pattern(rf"call (?:(?:{_RESULT_FLAG}) )*+(?:void|i\d++|float|double) asm ")
_TEXT_OR_COMMENT = pattern(f"{STRING}|{COMMENT}")


class Reference(msgspec.Struct, frozen=True, gc=False):
    """One mention of `@name`."""

    name: str
    start: int
    end: int
    called: bool


class Source(NamedTuple):
    """What every entity of one module needs in order to parse itself."""

    text: str
    parser: Parser
    groups: AttributeGroups
    metadata: Metadata
    templates: Templates
    is_line_based: bool
    """Does every string and comment end on the line that it starts on? Then a line can be read alone."""


@cache
def _keyword(word: str) -> re.Pattern[str]:
    return pattern(rf"{word}(?<![-\w$.%@!#]{word})(?![-\w$.:])")


@lru_cache(maxsize=256)
def _linkage(words: tuple[str, ...]) -> str:
    return next((word for word in words if word in LINKAGES), "external")


class VariableHead(NamedTuple):
    """What stands between a global's `=` and its type."""

    words: tuple[str, ...]
    space: int
    end: int


class VariableTail(NamedTuple):
    """A global's type and all that follows it."""

    type: Type
    initializer: Value | None
    align: int | None
    section: str
    in_comdat: bool
    attachments: tuple[Attachment, ...]
    properties_end: int
    """Where another `, property` can be written."""
    align_span: tuple[int, int] | None


@dataclass(eq=False)
class Variable:
    """A global variable or an alias."""

    source: Source = field(repr=False)
    name: str
    start: int
    after_equals: int
    end: int
    references: list[Reference]

    @cached_property
    def head(self) -> VariableHead:
        found = _VARIABLE_HEAD.match(self.source.text, self.after_equals, self.end)
        if found is None:
            raise error_at(self.source.text, self.start, "expected 'global' or 'constant'")
        tokens = Tokens(self.source.text, self.after_equals, found.end())
        words, space = [], types.FLAT
        while tokens.peek():
            if tokens.peek() == "addrspace":
                space = address_space(tokens)
            else:
                words.append(skip_attribute(tokens))
        return VariableHead(tuple(words), space, found.end())

    @property
    def linkage(self) -> str:
        return _linkage(self.head.words)

    @property
    def is_alias(self) -> bool:
        return self.head.words[-1] in ("alias", "ifunc")

    @property
    def is_constant(self) -> bool:
        return self.head.words[-1] == "constant"

    @property
    def is_definition(self) -> bool:
        return {"external", "extern_weak"}.isdisjoint(self.head.words) or self.is_alias

    @cached_property
    def is_lds(self) -> bool:
        return self.head.space == types.LDS and not self.is_alias

    def _may_contain(self, word: str) -> bool:
        """Searches the text, to avoid parsing a large initializer. A match may be in a name or a string."""
        return self.source.text.find(word, self.head.end, self.end) >= 0

    def _may_spell(self, name: str) -> bool:
        """As `_may_contain`, for a name or a string, which can also be written with escapes."""
        return self._may_contain(name) or self._may_contain("\\")

    @property
    def in_comdat(self) -> bool:
        return self._may_contain("comdat") and self.tail.in_comdat

    @property
    def may_hold_integer_pointers(self) -> bool:
        """Might its initializer have an `inttoptr`? False is certain."""
        return self._may_contain("inttoptr")

    @property
    def is_only_metadata(self) -> bool:
        """Is it a list for the compiler, such as `llvm.used`, that no code can read?"""
        if self.name in USED_LISTS:
            return True
        return (
            self._may_contain("section") and self._may_spell("llvm.metadata") and self.tail.section == "llvm.metadata"
        )

    @cached_property
    def tail(self) -> VariableTail:
        """For an alias, the initializer is what it stands for."""
        parser, tokens = self.source.parser, Tokens(self.source.text, self.head.end, self.end)
        type, initializer = parser.type(tokens), None
        if self.is_alias:
            tokens.expect(",")
            initializer = parser.typed(tokens) if starts_type(tokens.peek()) else parser.value(tokens, types.UNKNOWN)
        elif self.is_definition:
            initializer = parser.value(tokens, type)
        align, align_span, section, in_comdat, attachments = None, None, "", False, []
        while tokens.accept(","):
            if tokens.peek().startswith("!"):
                attachments.append(read_attachment(tokens))
            elif tokens.accept("align"):
                align, align_span = tokens.integer(), tokens.spans[tokens.index - 1]
                if align.bit_count() != 1:
                    raise tokens.error("the alignment is not a power of two")
            elif (word := skip_attribute(tokens)) == "comdat":
                in_comdat = True
            elif tokens.peek().startswith('"'):
                text = unquote(tokens.take())
                section = text if word == "section" else section
        end = tokens.spans[tokens.index - 1][1]
        read_attributes(tokens)
        if tokens.peek():
            raise tokens.error(f"unexpected '{tokens.peek()[:40]}'")
        return VariableTail(type, initializer, align, section, in_comdat, tuple(attachments), end, align_span)

    @property
    def align(self) -> int:
        return self.tail.align or self.tail.type.align

    @property
    def assumed_align(self) -> int:
        """The most that the optimiser may take it to be aligned to, as `DataLayout::getPreferredAlign` decides."""
        if self.tail.align or not self.is_definition:
            return self.align
        return max(self.tail.type.preferred_align, 16 if self.tail.type.size > 16 else 1)

    def attachment(self, kind: str) -> Node | None:
        return node_of(kind, self.tail.attachments) if self._may_contain("!") and self._may_spell(kind) else None

    @cached_property
    def address(self) -> int | None:
        """The one address that `!absolute_symbol` allows, if there is just one."""
        bounds = self.source.metadata.integers(self.attachment("absolute_symbol"))
        return bounds[0] if len(bounds) == 2 and bounds[1] == bounds[0] + 1 else None


class Header(NamedTuple):
    """All of a function that stands before its body."""

    words: tuple[str, ...]
    result: Type
    tokens: Tokens
    name_token: int
    attributes: AttributeList
    attachments: tuple[Attachment, ...]
    in_comdat: bool
    has_personality: bool


@dataclass(eq=False)
class Function:
    """A definition or a declaration. Its instructions are in a `Body`."""

    source: Source = field(repr=False)
    name: str
    start: int
    end: int
    body_start: int | None
    """The offset of the opening brace; None for a declaration."""
    references: list[Reference]

    @property
    def is_definition(self) -> bool:
        return self.body_start is not None

    @cached_property
    def header(self) -> Header:
        tokens = Tokens(self.source.text, self.start, self.end if self.body_start is None else self.body_start)
        tokens.take()
        attachments, words = [], []
        while tokens.peek().startswith("!"):
            attachments.append(read_attachment(tokens))
        while not starts_type(tokens.peek()):
            words.append("cc" + tokens.peek(1) if tokens.peek() == "cc" else tokens.peek())
            skip_attribute(tokens)
        result = self.source.parser.type(tokens)
        name_token = tokens.index
        if not tokens.take().startswith("@") or tokens.peek() != "(":
            raise tokens.error("expected the function's name and parameters")
        tokens.skip_group()
        while tokens.peek() in ("unnamed_addr", "local_unnamed_addr", "addrspace"):
            skip_attribute(tokens)
        attributes = read_attributes(tokens)
        others = set()
        while tokens.peek():
            if tokens.peek().startswith("!"):
                attachments.append(read_attachment(tokens))
            elif tokens.peek() in ("define", "declare", "="):
                raise tokens.error("expected a top-level entity before this")
            else:
                others.add(tokens.peek())
                tokens.skip_group()
        flags = "comdat" in others, "personality" in others
        return Header(tuple(words), result, tokens, name_token, attributes, tuple(attachments), *flags)

    @cached_property
    def linkage(self) -> str:
        return _linkage(self.header.words)

    @property
    def in_comdat(self) -> bool:
        return self.header.in_comdat

    @cached_property
    def is_kernel(self) -> bool:
        return not KERNEL_CONVENTIONS.isdisjoint(self.header.words)

    @property
    def is_shader(self) -> bool:
        """Is it a graphics entry point? The backend lays out their LDS without LLVM's pass."""
        return not self.is_kernel and any(word.startswith("amdgpu_") for word in self.header.words)

    @cached_property
    def attributes(self) -> dict[str, str]:
        return self.source.groups.resolve(self.header.attributes)

    def attachment(self, kind: str) -> Node | None:
        return node_of(kind, self.header.attachments)

    @property
    def is_opencl_kernel(self) -> bool:
        """clang describes the arguments of each OpenCL kernel in metadata."""
        return self.attachment("kernel_arg_addr_space") is not None

    @property
    def required_sizes(self) -> list[int]:
        """The numbers of `!reqd_work_group_size`, if it is there."""
        return self.source.metadata.integers(self.attachment("reqd_work_group_size"))

    @cached_property
    def parameters(self) -> tuple[Value, ...]:
        tokens, parameters, number = self.header.tokens, [], 0
        tokens.index = self.header.name_token + 2
        while not tokens.accept(")") and not tokens.accept("..."):
            first = tokens.index
            parameter = local(str(number), self.source.parser.type(tokens))
            parameter.tokens, parameter.type_tokens = tokens, (first, tokens.index)
            while tokens.peek() not in (",", ")") and not tokens.peek().startswith("%"):
                parameter.attributes += (skip_attribute(tokens),)
            if len(tokens.peek()) > 1:
                parameter.name = canonical_name(tokens.take()[1:])
            if parameter.name.isdigit():
                number = int(parameter.name) + 1
            parameters.append(parameter)
            tokens.accept(",")
        return tuple(parameters)

    @cached_property
    def called_names(self) -> tuple[str, ...]:
        """The globals that it calls by name, each once. An intrinsic among them need not be declared."""
        return tuple({found.name: None for found in self.references if found.called})

    @cached_property
    def offsets_of(self) -> dict[str, list[int]]:
        """Where it mentions each global, in the order of their first mentions."""
        offsets: dict[str, list[int]] = {}
        for found in self.references:
            offsets.setdefault(found.name, []).append(found.start)
        return offsets

    def has_keyword(self, word: str) -> bool:
        """Does the body have this keyword, such as `alloca`, outside names, strings and comments? It is not parsed."""
        return next(self.keyword_offsets(word), None) is not None

    def keyword_offsets(self, word: str) -> Iterator[int]:
        position = -1 if self.body_start is None else self.source.text.find(word, self.body_start, self.end)
        return iter(()) if position < 0 else self._keyword_offsets(word, position)

    def _keyword_offsets(self, word: str, position: int) -> Iterator[int]:
        text, checked = self.source.text, self.body_start or 0
        while found := _keyword(word).search(text, position, self.end):
            start = found.start()
            if self.source.is_line_based:
                checked = max(checked, text.rfind("\n", checked, start))
            # Only a string or a comment that starts before the word can cover it.
            while checked < start and any(text.find(opener, checked, start) >= 0 for opener in '";/'):
                covered = _TEXT_OR_COMMENT.search(text, checked, self.end)
                checked = covered.end() if covered and covered.start() < start else start
            if checked <= start:
                yield start
            position = checked = max(checked, found.end())

    def _may_contain(self, word: str) -> bool:
        """Searches the text, to avoid parsing the body. A match may be in a name, a string or a comment."""
        return self.body_start is not None and self.source.text.find(word, self.body_start, self.end) >= 0

    @cached_property
    def may_wrap_values(self) -> bool:
        """Might the body mention a value inside metadata, as debug records do? False is certain."""
        return self._may_contain("#dbg") or self._may_contain("metadata")

    @property
    def is_variadic(self) -> bool:
        return "..." in self.header.tokens.items

    @property
    def may_have_call_attributes(self) -> bool:
        """Might a call in the body claim something about memory or the callee's inputs? False is certain."""
        return self.body_start is not None and bool(_CLAIM.search(self.source.text, self.body_start, self.end))

    @cached_property
    def may_hold_alloca(self) -> bool:
        return self.has_keyword("alloca")

    @cached_property
    def _other_calls(self) -> int:
        """An upper bound on the number of calls whose callee is not a global."""
        assert self.body_start is not None
        text, direct = self.source.text, sum([reference.called for reference in self.references])
        # Only a function with a personality can hold an `invoke`.
        invokes = text.count("invoke", self.body_start, self.end) if self.header.has_personality else 0
        return text.count("call", self.body_start, self.end) + invokes - direct

    @property
    def calls_only_globals(self) -> bool:
        """Does every call name its callee? True is certain, and False may be wrong."""
        return self.body_start is None or not self._other_calls

    @property
    def calls_only_globals_and_assembly(self) -> bool:
        """Is every call that does not name its callee inline assembly? True is certain, and False may be wrong."""
        if self.body_start is None:
            return False
        return self._other_calls == len(_ASSEMBLY_CALL.findall(self.source.text, self.body_start, self.end))

    @property
    def may_call_indirectly(self) -> bool:
        """Might the body call a pointer or inline assembly? False is certain."""
        if self.body_start is None:
            return False
        return bool(self._other_calls and _COMPUTED_CALLEE.search(self.source.text, self.body_start, self.end))
