"""Parses types and operands."""

from dataclasses import replace

from ldslower.caching import cached_property
from ldslower.ir import limits, types
from ldslower.ir.lexer import GAP, Tokens, canonical, pattern, quote, unquote, words
from ldslower.ir.types import Type
from ldslower.ir.values import Value

CASTS = words(
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast"
)
BINARY = words("add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem")
COMPARISONS = frozenset({"icmp", "fcmp"})
LISTS = frozenset({"select", "extractelement", "insertelement", "shufflevector", "fneg", "freeze"})

_EXPRESSIONS = CASTS | BINARY | COMPARISONS | LISTS | {"getelementptr", "splat", "ptrauth"}
_LITERALS = frozenset({"true", "false", "null", "none", "undef", "poison", "zeroinitializer"})
_VALUE_WORDS = _EXPRESSIONS | _LITERALS | {"asm", "blockaddress", "dso_local_equivalent", "no_cfi", "c"}
_TYPE_WORDS = frozenset({"ptr", "void", "label", "metadata", "token", "x86_amx", "target", *types.FLOAT_BITS})
_SYMBOLIC_SPACES = {'"A"': types.PRIVATE, '"G"': types.GLOBAL, '"P"': types.FLAT}
_COMMON_TYPES = {
    one.spelling: one
    for one in (types.VOID, types.I1, types.I8, types.I32, types.I64, *map(types.floating, types.FLOAT_BITS))
}
_DIGITS = frozenset("0123456789")
_CLOSERS = {"[": "]", "{": "}", "<": ">"}
_STRUCT = pattern(rf"{GAP}type{GAP}(?:(?:<{GAP})?\{{(?s:.*)[}}>]|opaque)")


def starts_type(token: str) -> bool:
    return token in _TYPE_WORDS or token[:1] in ("%", "[", "<", "{") or (token[:1] in "ib" and token[1:].isdigit())


def _is_attribute(token: str) -> bool:
    if token.isidentifier():
        return token not in _VALUE_WORDS and token[:3] not in ("u0x", "s0x", "f0x")
    return token[:1] == '"'


def skip_attribute(tokens: Tokens) -> str:
    """Moves past one attribute or flag with its arguments, and returns its first word."""
    word = tokens.take()
    following = tokens.peek()
    if following == "(":
        tokens.skip_group()
    elif following == "=":
        tokens.take()
        tokens.take()
    elif word in ("align", "cc"):
        tokens.take()
    return quote(unquote(word)) if word[0] == '"' and "\\" in word else word


def words_before_type(tokens: Tokens) -> tuple[str, ...]:
    found = []
    while not starts_type(tokens.items[tokens.index]):
        found.append(skip_attribute(tokens))
    return tuple(found)


def address_space(tokens: Tokens) -> int:
    """Reads `addrspace(N)` if it is there."""
    if not tokens.accept("addrspace"):
        return types.FLAT
    tokens.expect("(")
    space = _SYMBOLIC_SPACES[tokens.take()] if tokens.items[tokens.index] in _SYMBOLIC_SPACES else tokens.integer()
    tokens.expect(")")
    return space


def skip_metadata(tokens: Tokens) -> None:
    """Moves past `!7`, `!"text"`, `!{...}` or `!DIExpression(...)`."""
    if tokens.take() == "!" or tokens.peek() == "(":
        tokens.skip_group()


class Parser:
    """Parses the types and values of one module, whose named types it looks up."""

    def __init__(self, text: str, definitions: dict[str, tuple[int, int]]) -> None:
        self._text = text
        self._definitions = definitions
        self._named: dict[str, Type] = {}
        self._depth = 0

    @cached_property
    def has_type_aliases(self) -> bool:
        """Does the module name a type other than a struct? Then a pointer's address space may hide behind that name."""
        return not all(_STRUCT.fullmatch(self._text, *span) for span in self._definitions.values())

    def type(self, tokens: Tokens, name: str = "") -> Type:
        token = tokens.take()
        if token in _COMMON_TYPES:
            result = _COMMON_TYPES[token]
        elif token == "ptr":
            result = types.pointer(address_space(tokens))
        elif token[0] in "ib" and token[1:].isdigit() and token[1] != "0" and len(token) < 9:
            result = types.integer(int(token[1:]), token[0])
        elif token[0] == "%" or token in _CLOSERS:
            # Named types can nest without any bracket showing it.
            self._depth += 1
            try:
                if self._depth > 2 * limits.MOST_NESTING:
                    raise limits.too_deep()
                result = self._named_type(tokens, token) if token[0] == "%" else self._compound(tokens, token, name)
            except RecursionError:
                # A deep type inside a deep constant can fill the stack while each is within the limit.
                raise limits.too_deep() from None
            finally:
                self._depth -= 1
        elif token == "target":
            first = tokens.index
            tokens.skip_group()
            spelling = "target" + "".join(tokens.items[first : tokens.index]).replace(",", ", ")
            is_barrier = tokens.items[first + 1] == '"amdgcn.named.barrier"'
            result = types.named_barrier(spelling) if is_barrier else types.unsized(spelling)
        elif token in _TYPE_WORDS or token == "opaque":
            result = types.unsized(name or token)
        else:
            tokens.index -= 1
            raise tokens.error("expected a type")
        if tokens.items[tokens.index] in ("*", "addrspace", "("):
            return self._suffixes(tokens, result)
        return result

    def _suffixes(self, tokens: Tokens, result: Type) -> Type:
        """Typed pointers, which LLVM still reads as `ptr`. A function type is kept as its return type."""
        while True:
            if tokens.peek() == "(":
                tokens.skip_group()
            elif tokens.peek() == "*" or (tokens.peek() == "addrspace" and tokens.peek(4) == "*"):
                result = types.pointer(address_space(tokens))
                tokens.take()
            else:
                return result

    def _named_type(self, tokens: Tokens, token: str) -> Type:
        name = canonical(token[1:]) if token[1:] else ""
        if name not in self._named:
            if name not in self._definitions:
                raise tokens.error(f"the type {token} is not defined")
            self._named[name] = types.unsized(f"%{name}")
            definition = Tokens(self._text, *self._definitions[name])
            definition.expect("type")
            found = self.type(definition, f"%{name}")
            # An alias is normally spelled as the type that it names. Nested aliases can double that length each time.
            self._named[name] = found if len(found.spelling) < 4096 else replace(found, spelling=f"%{name}")
        return self._named[name]

    def _compound(self, tokens: Tokens, opening: str, name: str) -> Type:
        packed = opening == "<" and tokens.accept("{")
        if opening == "{" or packed:
            fields = []
            while not tokens.accept("}"):
                fields.append(self.type(tokens))
                tokens.accept(",")
            if packed:
                tokens.expect(">")
            return types.struct(fields, packed, name)
        scalable = tokens.accept("vscale") and tokens.accept("x")
        count = tokens.integer()
        tokens.expect("x")
        element = self.type(tokens)
        tokens.expect(_CLOSERS[opening])
        if scalable:
            return types.unsized(f"<vscale x {count} x {element}>")
        return types.array(count, element) if opening == "[" else types.vector(count, element)

    def typed(self, tokens: Tokens) -> Value:
        """Reads a type, any attributes, and a value."""
        first = tokens.index
        type = self.type(tokens)
        stop = tokens.index
        if type.spelling == "metadata":
            return self._metadata(tokens)
        attributes: tuple[str, ...] = ()
        while _is_attribute(tokens.items[tokens.index]):
            attributes += (skip_attribute(tokens),)
        value = self.value(tokens, type)
        value.type_tokens = first, stop
        value.attributes += attributes
        return value

    def _metadata(self, tokens: Tokens) -> Value:
        first = tokens.index
        wrapped = self.metadata_operands(tokens)
        return Value("metadata", types.METADATA, "", wrapped, tokens=tokens, value_tokens=(first, tokens.index))

    def metadata_operands(self, tokens: Tokens) -> tuple[Value, ...]:
        """Reads one metadata argument, and returns the values that it wraps."""
        if tokens.accept("!DIArgList"):
            tokens.expect("(")
            return self.typed_list(tokens, ")")
        if tokens.peek().startswith("!"):
            skip_metadata(tokens)
            return ()
        if tokens.peek() == "metadata":
            raise tokens.error("expected a value")
        return (self.typed(tokens),)

    def typed_list(self, tokens: Tokens, closer: str) -> tuple[Value, ...]:
        values = []
        while not tokens.accept(closer):
            if not tokens.accept("..."):
                values.append(self.typed(tokens))
            tokens.accept(",")
        return tuple(values)

    def value(self, tokens: Tokens, type: Type) -> Value:
        first = tokens.index
        token = tokens.take()
        if token[0] in "%@" and len(token) > 1:
            value = Value("local" if token[0] == "%" else "global", type, canonical(token[1:]))
        elif token in _CLOSERS:
            packed = token == "<" and type.kind == "struct" and tokens.accept("{")
            value = Value("aggregate", type, "", self.typed_list(tokens, "}" if packed else _CLOSERS[token]))
            if packed:
                tokens.expect(">")
        elif token in _EXPRESSIONS:
            flags: tuple[str, ...] = ()
            while tokens.peek() != "(":
                flags += (tokens.take(),)
                if flags[-1] == "inrange":
                    tokens.skip_group()
            tokens.take()
            value = Value("expression", type, token, attributes=flags)
            if token == "getelementptr":
                value.element = self.type(tokens)
                tokens.expect(",")
            if token in CASTS:
                value.operands = (self.typed(tokens),)
                tokens.expect("to")
                value.type = self.type(tokens)
                tokens.expect(")")
            else:
                value.operands = self.typed_list(tokens, ")")
        else:
            value = self._word(tokens, token, type)
        value.tokens, value.value_tokens = tokens, (first, tokens.index)
        return value

    def _word(self, tokens: Tokens, token: str, type: Type) -> Value:
        if token == "asm":
            flags: tuple[str, ...] = ()
            while not tokens.peek().startswith('"'):
                flags += (tokens.take(),)
            code = unquote(tokens.take())
            tokens.expect(",")
            return Value("assembly", type, code, attributes=flags + tuple(unquote(tokens.take()).split(",")))
        if token in ("dso_local_equivalent", "no_cfi") and tokens.peek().startswith("@"):
            return self.value(tokens, type)
        if token == "c" and tokens.peek().startswith('"'):
            token += tokens.take()
        if token == "blockaddress" or (token.endswith("nan") and tokens.peek() == "("):
            tokens.skip_group()
        elif token not in _LITERALS and not token.startswith(('c"', "+", "-")) and _DIGITS.isdisjoint(token[:2]):
            tokens.index -= 1
            raise tokens.error("expected a value")
        return Value("literal", type, token)
