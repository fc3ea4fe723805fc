"""Finds instructions by the words that they are written with, so that the others need not be parsed."""

from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import GAP, Tokens, pattern

_LDS_TYPE = pattern(rf'addrspace{GAP}\({GAP}(?:0*+3|[su]0x|")')
_NUMERIC_POINTER = pattern(r"null(?<!\wnull)|inttoptr|zeroinitializer")


def is_must_tail(call: Instruction) -> bool:
    return "musttail" in Tokens(call.source.text, call.start, call.operands_start).items


def with_numeric_lds_pointers(bodies: Bodies, function: Function) -> list[Instruction]:
    """Every instruction that holds a null LDS pointer or makes one of an integer, and maybe others."""
    text = function.source.text
    if not _LDS_TYPE.search(text, function.start, function.end):
        return []
    places = [found.start() for found in _NUMERIC_POINTER.finditer(text, function.start, function.end)]
    holders = dict.fromkeys(bodies[function].containing(place) for place in places)
    return [one for one in holders if one and one.opcode != "#dbg" and _LDS_TYPE.search(text, one.start, one.end)]
