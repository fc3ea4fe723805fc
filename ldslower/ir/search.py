"""Finds instructions by the words that they are written with, so that the others need not be parsed."""

from collections.abc import Iterable, Iterator

from ldslower.ir.body import STATEMENT_START, Bodies, start_of_statements
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import LDS_SPACE, Tokens, pattern

_LDS_TYPE = pattern(LDS_SPACE)
_NUMERIC_POINTERS = ("null", "inttoptr", "zeroinitializer")
# A constant expression has a parenthesis after its flags.
_INDEXING = pattern(r"getelementptr(?!(?: inbounds| nuw| nusw)* \()")


def is_must_tail(call: Instruction) -> bool:
    return "musttail" in Tokens(call.source.text, call.start, call.operands_start).items


def with_numeric_lds_pointers(bodies: Bodies, function: Function) -> list[Instruction]:
    """At least the instructions that hold a null LDS pointer, or that make an LDS pointer from an integer."""
    places = [place for word in _NUMERIC_POINTERS for place in function.keyword_offsets(word)]
    if not places:
        return []
    holders = dict.fromkeys(bodies[function].containing(at) for at in _near_lds_types(function, places))
    return [one for one in holders if one and one.opcode != "#dbg" and _may_have_lds_type(function, one.start, one.end)]


def _may_have_lds_type(function: Function, start: int, stop: int) -> bool:
    return function.source.parser.has_type_aliases or bool(_LDS_TYPE.search(function.source.text, start, stop))


def _near_lds_types(function: Function, places: Iterable[int]) -> Iterator[int]:
    """Those of the offsets that lie in a statement with an LDS pointer, and maybe others."""
    stop, has_lds = 0, False
    for place in sorted(places):
        if place >= stop:
            start, stop = _statements_around(function, place)
            has_lds = _may_have_lds_type(function, start, stop)
        if has_lds:
            yield place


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
