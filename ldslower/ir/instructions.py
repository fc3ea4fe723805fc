"""Instructions, parsed when their operands are first asked for."""

from collections.abc import Sequence

from ldslower.errors import LowerError, ReadError
from ldslower.ir import types
from ldslower.ir.attributes import read_attributes
from ldslower.ir.entities import Source
from ldslower.ir.lexer import Tokens, canonical, error_at, unquote
from ldslower.ir.metadata import Attachment, Node, node_of, read_attachment
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS, LISTS, Parser, address_space, words_before_type
from ldslower.ir.parts import Parts
from ldslower.ir.types import Type
from ldslower.ir.values import Value

CALLS = frozenset({"call", "invoke", "callbr"})
ACCESSES = frozenset({"load", "store", "atomicrmw", "cmpxchg"})
_ORDERINGS = frozenset({"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"})
_OPERAND_LISTS = LISTS | {"store", "atomicrmw", "cmpxchg", "extractvalue", "insertvalue"}


class Instruction:
    """`opcode` is `#dbg` for a debug record or a call of `llvm.dbg.*`. `name` is None without a result."""

    __slots__ = ("_parts", "block", "end", "index", "name", "opcode", "operands_start", "source", "start")

    def __init__(self, source: Source, name: str | None, opcode: str, start: int, operands_start: int, end: int):
        self.source = source
        self.name = name
        self.opcode = opcode
        self.start = start
        self.operands_start = operands_start
        self.end = end
        self.block = ""
        self.index = 0
        """Its position in the function, not counting debug records."""
        self._parts: Parts | None = None

    def __repr__(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def parts(self) -> Parts:
        if self._parts is None:
            try:
                self._parts = self.source.templates.parts(self.opcode, self.operands_start, self.end, _parse)
            except ReadError:
                self._parts = _not_understood(Tokens(self.source.text, self.operands_start, self.end))
        return self._parts

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self._parts or self.parts).operands

    @property
    def inputs(self) -> tuple[Value, ...]:
        """Every value that it mentions, a callee and operand bundles included."""
        parts = self._parts or self.parts
        if parts.callee is None:
            return parts.operands
        return (*parts.operands, parts.callee, *(value for _, values in parts.bundles for value in values))

    @property
    def convergence_token(self) -> Value | None:
        # An operand bundle stands in square brackets, so most calls need not be parsed for this.
        if self.source.text.find("[", self.operands_start, self.end) < 0:
            return None
        return next((values[0] for tag, values in self.parts.bundles if tag == "convergencectrl" and values), None)

    @property
    def callee(self) -> str | None:
        """The name of the global that it calls directly."""
        callee = self.parts.callee if self.opcode in CALLS else None
        return callee.name if callee is not None and callee.kind == "global" else None

    @property
    def pointer(self) -> Value | None:
        """The address of a load, a store or an atomic."""
        if self.opcode not in ACCESSES or not (parts := self._parts or self.parts).understood:
            return None
        return parts.operands[self.opcode == "store"]

    @property
    def access_align(self) -> int:
        """The alignment that a load, a store or an atomic claims for its address."""
        return self.parts.align or self.accessed_type.align

    @property
    def accessed_type(self) -> Type:
        return self.parts.type if self.opcode == "load" else self.operands[self.opcode != "store"].type

    @property
    def alloca_align(self) -> int:
        """Without `align` LLVM takes the type's preferred alignment, which is at least 8 for a struct."""
        return self.parts.align or self.parts.type.preferred_align

    @property
    def is_volatile(self) -> bool:
        return "volatile" in self.parts.flags

    @property
    def call_attributes(self) -> dict[str, str]:
        listed = self.parts.attributes
        return {} if listed is None else self.source.groups.resolve(listed)

    def error(self, message: str) -> LowerError:
        """An error for the user that names the instruction's line."""
        return LowerError(str(error_at(self.source.text, self.start, message)))

    @property
    def attachments(self) -> Sequence[Attachment]:
        # Each starts with an exclamation mark, so an instruction without one need not be parsed.
        return self.parts.attachments if self.source.text.find("!", self.operands_start, self.end) >= 0 else ()

    def attachment(self, kind: str) -> Node | None:
        return node_of(kind, self.attachments)


def _not_understood(tokens: Tokens) -> Parts:
    operands: list[Value] = []
    labels: list[Value] = []
    for index, token in enumerate(tokens.items):
        if token[:1] in ("%", "@") and len(token) > 1:
            value = Value("local" if token[0] == "%" else "global", types.UNKNOWN, canonical(token[1:]))
            value.tokens, value.value_tokens = tokens, (index, index + 1)
            (labels if index and tokens.items[index - 1] == "label" else operands).append(value)
    return Parts(tokens, understood=False, operands=tuple(operands), labels=tuple(labels))


def _parse(opcode: str, parser: Parser, tokens: Tokens) -> Parts:
    parts = Parts(tokens)
    if opcode == "#dbg":
        _debug_record(parts, parser, tokens)
    elif opcode in ("br", "switch", "indirectbr", "ret"):
        _terminator(parts, parser, tokens)
    elif opcode not in ("fence", "unreachable"):
        parts.flags = words_before_type(tokens)
        parts.operands = tuple(_operands(opcode, parts, parser, tokens))
    _trailers(parts, tokens)
    if opcode in ACCESSES and len(parts.operands) < (1 if opcode == "load" else 2):
        raise tokens.error("expected an operand")
    return parts


def _read_type(parts: Parts, parser: Parser, tokens: Tokens) -> None:
    first = tokens.index
    parts.type = parser.type(tokens)
    parts.type_tokens = first, tokens.index


def _more_operands(tokens: Tokens) -> bool:
    """Moves past a comma that an operand follows."""
    if tokens.items[tokens.index] != ",":
        return False
    following = tokens.items[tokens.index + 1]
    return following not in ("align", "addrspace") and not following.startswith("!") and tokens.accept(",")


def _operands(opcode: str, parts: Parts, parser: Parser, tokens: Tokens) -> list[Value]:
    if opcode in ("load", "getelementptr", "alloca"):
        _read_type(parts, parser, tokens)
        operands = []
        while _more_operands(tokens):
            operands.append(parser.typed(tokens))
        if opcode != "alloca" and not operands:
            raise tokens.error("expected an address")
        return operands
    if opcode in BINARY or opcode in COMPARISONS:
        left = parser.typed(tokens)
        tokens.expect(",")
        return [left, parser.value(tokens, left.type)]
    if opcode in CASTS:
        source = parser.typed(tokens)
        tokens.expect("to")
        _read_type(parts, parser, tokens)
        return [source]
    if opcode in _OPERAND_LISTS:
        return _operand_list(parts, parser, tokens)
    if opcode == "phi":
        return _phi(parts, parser, tokens)
    if opcode in CALLS:
        return _call(parts, parser, tokens)
    raise tokens.error("unknown instruction")


def _operand_list(parts: Parts, parser: Parser, tokens: Tokens) -> list[Value]:
    operands = [parser.typed(tokens)]
    while _more_operands(tokens):
        if tokens.peek().isdigit():
            parts.indices += (tokens.integer(),)
        else:
            operands.append(parser.typed(tokens))
    return operands


def _phi(parts: Parts, parser: Parser, tokens: Tokens) -> list[Value]:
    _read_type(parts, parser, tokens)
    operands, labels = [], []
    while tokens.accept("["):
        operands.append(parser.value(tokens, parts.type))
        tokens.expect(",")
        labels.append(parser.value(tokens, types.UNKNOWN))
        tokens.expect("]")
        _more_operands(tokens)
    parts.labels = tuple(labels)
    return operands


def _call(parts: Parts, parser: Parser, tokens: Tokens) -> list[Value]:
    _read_type(parts, parser, tokens)
    parts.callee = parser.value(tokens, types.pointer())
    tokens.expect("(")
    arguments = list(parser.typed_list(tokens, ")"))
    parts.attributes = read_attributes(tokens)
    if tokens.accept("["):
        while not tokens.accept("]"):
            tag = unquote(tokens.take())
            tokens.expect("(")
            parts.bundles += ((tag, parser.typed_list(tokens, ")")),)
            tokens.accept(",")
    if tokens.accept("to"):
        _terminator(parts, parser, tokens)
    return arguments


def _terminator(parts: Parts, parser: Parser, tokens: Tokens) -> None:
    operands: list[Value] = []
    labels: list[Value] = []
    while tokens.peek() and not tokens.peek(tokens.peek() == ",").startswith("!"):
        if tokens.peek() in (",", "[", "]", "unwind") and (operands or labels):
            tokens.take()
        elif tokens.accept("label"):
            labels.append(parser.value(tokens, types.UNKNOWN))
        elif not tokens.accept("void"):
            operands.append(parser.typed(tokens))
    parts.operands, parts.labels = tuple(operands), tuple(labels)


def _debug_record(parts: Parts, parser: Parser, tokens: Tokens) -> None:
    tokens.expect("(")
    while not tokens.accept(")"):
        tokens.accept("metadata")
        parts.operands += (Value("metadata", types.METADATA, "", parser.metadata_operands(tokens)),)
        tokens.accept(",")
    read_attributes(tokens)


def _trailers(parts: Parts, tokens: Tokens) -> None:
    while token := tokens.items[tokens.index]:
        if token == ",":
            tokens.index += 1
        elif token[0] == "!":
            parts.attachments += (read_attachment(tokens),)
        elif tokens.accept("align"):
            parts.align_token, parts.align = tokens.index, tokens.integer()
        elif token == "addrspace":
            parts.space = address_space(tokens)
        elif tokens.accept("syncscope"):
            parts.scope = unquote(tokens.peek(1))
            tokens.skip_group()
        elif token in _ORDERINGS:
            parts.ordering = parts.ordering or token
            tokens.index += 1
        else:
            raise tokens.error("unexpected text after an instruction")
