"""Finds instructions by the words that they are written with, so that the others need not be parsed."""

from itertools import pairwise

from ldslower.ir.body import STATEMENT_START, Bodies, start_of_statements
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.lexer import COMMENT, GAP, LDS_SPACE, STRING, Tokens, integer_of, pattern

_LDS_TYPE = pattern(LDS_SPACE)
# Each matches an opcode and an LDS type, with nothing between them that surely belongs to a later instruction:
# the `=` after a name, a store, or the same opcode.
_PASSED_ON = [
    pattern(
        rf'{opcode}(?<![%@.]{opcode})\b(?:[^=";/as{opcode[0]}]++|{STRING}(?:{GAP}={GAP}(?="))?|{COMMENT}'
        rf"|(?!{LDS_SPACE}|(?<![-\w$.%@!])(?:store|{opcode})\s)\w)*+{LDS_SPACE}"
    )
    for opcode in ("phi", "select", "freeze", "addrspacecast", "extractelement", "call", "invoke")
]
_NUMERIC_POINTERS = ("null", "inttoptr", "zeroinitializer")
_STATED_ALIGN = pattern(rf'(?:[^";/,]++|{STRING}|,(?! align ))*+, align (\d{{1,10}}+)')
_ARGUMENT_ALIGN = pattern(rf"align(?<!, align){GAP}(?:\({GAP})?(\d++|u0x\w++)")
# A constant expression has a parenthesis after its flags.
_INDEXING = pattern(r"getelementptr(?!(?: inbounds| nuw| nusw)* \()")


def is_must_tail(call: Instruction) -> bool:
    return "musttail" in Tokens(call.source.text, call.start, call.operands_start).items


def with_numeric_lds_pointers(bodies: Bodies, function: Function) -> list[Instruction]:
    """Every instruction that holds a null LDS pointer or makes one of an integer, and maybe others."""

    def may_have_lds_type(start: int, stop: int) -> bool:
        return function.source.parser.has_type_aliases or bool(_LDS_TYPE.search(function.source.text, start, stop))

    places, stop, has_lds = [], 0, False
    for place in sorted(place for word in _NUMERIC_POINTERS for place in function.keyword_offsets(word)):
        if place >= stop:
            start, stop = _statements_around(function, place)
            has_lds = may_have_lds_type(start, stop)
        if has_lds:
            places.append(place)
    holders = dict.fromkeys(bodies[function].containing(place) for place in places)
    return [one for one in holders if one and one.opcode != "#dbg" and may_have_lds_type(one.start, one.end)]


def most_stated_align(function: Function) -> int | None:
    """No load, store or atomic of the body claims more. None if one may state no alignment, and so claim its type's."""
    # An alloca is the only other instruction with a `, align`, which must not be taken for that of an access before it.
    starts = sorted(place for word in (*ACCESSES, "alloca") for place in function.keyword_offsets(word))
    most, text = 1, function.source.text
    for start, stop in pairwise([*starts, function.end]):
        if not text.startswith("alloca", start):
            stated = _STATED_ALIGN.match(text, start, stop)
            if stated is None:
                return None
            most = max(most, int(stated[1]))
    return most


def most_argument_align(function: Function) -> int:
    """No `align` attribute of an argument in the body claims more."""
    stated = _ARGUMENT_ALIGN.findall(function.source.text, function.start, function.end)
    return max((integer_of(number) or 1 for number in stated), default=1)


def may_pass_lds_pointers_on(function: Function) -> bool:
    """Might an LDS pointer go into a call, or become another by more than a getelementptr? False is certain."""
    text, start = function.source.text, function.body_start or function.end
    return function.source.parser.has_type_aliases or any(one.search(text, start, function.end) for one in _PASSED_ON)


def may_be_in_getelementptr(function: Function, offset: int) -> bool:
    """Might the instruction whose text holds `offset` be a getelementptr? False is certain."""
    return bool(_INDEXING.search(function.source.text, _statements_around(function, offset)[0], offset))


def _statements_around(function: Function, offset: int) -> tuple[int, int]:
    """A stretch of whole statements that holds `offset`. Finding it costs far less than splitting the body."""
    text = function.source.text
    if not function.source.is_line_based:
        return function.start, function.end
    following = STATEMENT_START.search(text, offset, function.end)
    return start_of_statements(text, function.start, offset), following.start() if following else function.end
