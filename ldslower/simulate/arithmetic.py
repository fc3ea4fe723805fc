"""The operations whose result depends on their operands alone.

Integers and pointers are computed exactly. Floating point is not: its result is noise that is the same for the same
operands, which is enough to tell whether the work-items agree.
"""

import operator
import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce

import numpy as np

from ldslower.amdgpu.intrinsics import stem_of
from ldslower.ir import types
from ldslower.ir.types import Type
from ldslower.ir.values import Value, index_steps
from ldslower.simulate.lanes import (
    ALL_ONES,
    DATA,
    MOST_ELEMENTS,
    PLACED,
    Bits,
    Lanes,
    blend,
    build,
    choose,
    composite,
    of_lane_test,
    ones,
    scramble,
)

Compute = Callable[..., Lanes]

APERTURES = {types.LDS: 0x10000, types.PRIVATE: 0x20000}
"""The upper half of a flat pointer into each of these address spaces."""
_NULL = 0xFFFFFFFF


def _sign(width: int) -> int:
    return 1 << width - 1


def _extended(bits: Bits, width: int) -> Bits:
    return bits if width >= 64 else (bits ^ _sign(width)) - _sign(width) & ALL_ONES


def _negated_if(condition: Bits, bits: Bits, width: int) -> Bits:
    return choose(condition, 0 - bits & ones(width), bits)


def _magnitude(width: int, bits: Bits, *_: Bits) -> Bits:
    return _negated_if(bits >> width - 1, bits, width)


def _divisor(bits: Bits) -> Bits:
    """Work-items that do not run a division compute it all the same, and may hold 0."""
    return bits | (bits == 0)


def _population(bits: Bits) -> Bits:
    return bits.bit_count() if isinstance(bits, int) else np.bitwise_count(bits).astype(np.uint64)


def _length(bits: Bits) -> Bits:
    return _population(reduce(lambda smeared, shift: smeared | smeared >> shift, (1, 2, 4, 8, 16, 32), bits))


def _is_less(width: int, left: Bits, right: Bits) -> Bits:
    return left ^ _sign(width) < right ^ _sign(width)


def _funnel(width: int, high: Bits, low: Bits, shift: Bits) -> Bits:
    return high << shift | low >> width - shift


_INTEGER: dict[str, Callable[..., Bits]] = {
    "add": lambda width, a, b: a + b,
    "sub": lambda width, a, b: a - b,
    "mul": lambda width, a, b: a * b,
    "and": lambda width, a, b: a & b,
    "or": lambda width, a, b: a | b,
    "xor": lambda width, a, b: a ^ b,
    "shl": lambda width, a, b: a << (b & 63),
    "lshr": lambda width, a, b: a >> (b & 63),
    "ashr": lambda width, a, b: ((a ^ _sign(width)) >> (b & 63)) - (_sign(width) >> (b & 63)),
    "udiv": lambda width, a, b: a // _divisor(b),
    "urem": lambda width, a, b: a % _divisor(b),
    "sdiv": lambda width, a, b: _negated_if(
        (a ^ b) >> width - 1, _magnitude(width, a) // _divisor(_magnitude(width, b)), width
    ),
    "srem": lambda width, a, b: _negated_if(
        a >> width - 1, _magnitude(width, a) % _divisor(_magnitude(width, b)), width
    ),
    "sext": lambda width, a: _extended(a, width),
    **dict.fromkeys(("zext", "trunc", "ptrtoint", "ptrtoaddr", "inttoptr"), lambda width, a: a),
    "llvm.umin": lambda width, a, b: choose(a < b, a, b),
    "llvm.umax": lambda width, a, b: choose(a < b, b, a),
    "llvm.smin": lambda width, a, b: choose(_is_less(width, a, b), a, b),
    "llvm.smax": lambda width, a, b: choose(_is_less(width, a, b), b, a),
    "llvm.abs": _magnitude,
    "llvm.usub.sat": lambda width, a, b: choose(a < b, 0, a - b & ALL_ONES),
    "llvm.uadd.sat": lambda width, a, b: choose(a + b & ones(width) < a, ones(width), a + b & ALL_ONES),
    "llvm.ctpop": lambda width, a: _population(a),
    "llvm.ctlz": lambda width, a, _: width - _length(a),
    "llvm.cttz": lambda width, a, _: _population(~a & a - 1 & ones(width)),
    "llvm.fshl": lambda width, a, b, shift: _funnel(width, a, b, shift % width),
    "llvm.fshr": lambda width, a, b, shift: _funnel(width, a, b, width - shift % width),
    "llvm.bitreverse": lambda width, a: sum((a >> bit & 1) << width - 1 - bit for bit in range(width)),
    "llvm.bswap": lambda width, a: sum((a >> bit & 255) << width - 8 - bit for bit in range(0, width, 8)),
    "llvm.ptrmask": lambda width, a, b: a & b,
    "llvm.amdgcn.mul.u24": lambda width, a, b: (a & ones(24)) * (b & ones(24)),
    "llvm.amdgcn.mul.i24": lambda width, a, b: _extended(a & ones(24), 24) * _extended(b & ones(24), 24),
    "llvm.amdgcn.ubfe": lambda width, a, start, count: a >> (start & 63) & (1 << (count & 63)) - 1,
    "llvm.amdgcn.is.shared": lambda width, a: choose(a >> 32 == APERTURES[types.LDS], 1, 0),
    "llvm.amdgcn.is.private": lambda width, a: choose(a >> 32 == APERTURES[types.PRIVATE], 1, 0),
}
_UNCHANGED = frozenset(
    {"freeze", "llvm.expect", "llvm.expect.with.probability", "llvm.launder.invariant.group"}
    | {"llvm.strip.invariant.group", "llvm.ptr.annotation", "llvm.annotation"}
)
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _scalar(type: Type) -> Type:
    return type.elements[0] if type.kind == "vector" else type


def _each(type: Type, compute: Compute) -> Compute:
    """Makes an operation on scalars work on vectors of them."""
    if type.kind != "vector":
        return compute
    places = range(min(type.count, MOST_ELEMENTS))
    return lambda *values: composite(compute(*[value.element(index) for value in values]) for index in places)


@cache
def _integer(name: str, width: int, result_width: int, count: int) -> Compute:
    """For so many operands."""
    function, mask = partial(_INTEGER[name], width), ones(result_width)
    if count == 1:
        return lambda value: Lanes(function(value.bits) & mask, value.depends)
    if count == 2:
        return lambda left, right: Lanes(function(left.bits, right.bits) & mask, left.depends | right.depends)
    return lambda *values: Lanes(function(*[value.bits for value in values]) & mask, composite(values).depends)


@cache
def comparison(predicate: str, width: int, is_float: bool = False) -> Compute:
    """Floats are compared as signed integers, so that two comparisons of the same values agree."""
    relation = _RELATIONS.get(predicate[-2:], lambda left, right: predicate in ("ord", "true"))
    sign = _sign(min(width, 64)) if is_float or predicate[0] == "s" else 0
    extra, is_ordered = DATA if is_float or width > 64 else 0, predicate not in ("eq", "ne")

    def compute(left: Lanes, right: Lanes) -> Lanes:
        holds = relation(left.bits ^ sign, right.bits ^ sign) if sign else relation(left.bits, right.bits)
        depends = left.depends | right.depends | extra
        if isinstance(holds, bool):
            return Lanes(int(holds), depends)
        limits_the_place = is_ordered and bool((left.depends ^ right.depends) & PLACED)
        return Lanes(holds.astype(np.uint64), of_lane_test(depends, limits_the_place))

    return compute


def unmodelled(name: str, type: Type) -> Compute:
    seed = zlib.crc32(name.encode("utf-8", "surrogateescape"))

    def compute(*values: Lanes) -> Lanes:
        whole = composite(values)
        bits = scramble(
            reduce(lambda mixed, leaf: (mixed * 31 & ALL_ONES) + leaf.bits & ALL_ONES, whole.leaves(), seed)
        )
        return build(type, lambda offset, scalar: Lanes(bits + offset & ones(scalar.bits), whole.depends | DATA))

    return compute


def _select(condition: Lanes, chosen: Lanes, other: Lanes) -> Lanes:
    if isinstance(condition.bits, int):
        return (chosen if condition.bits else other).tainted(condition.depends)
    return blend(condition.bits, chosen, other).tainted(condition.depends)


def _indexing(element: Type, operands: Sequence[Value]) -> Compute:
    offset, variable = index_steps(element, tuple(operands[1:]))
    strides = [
        (operands.index(index), _scalar(index.type).bits, stride & ALL_ONES) for index, stride in variable if stride
    ]
    width, offset = _scalar(operands[0].type).bits, offset & ALL_ONES
    mask = ones(width)

    def compute(*values: Lanes) -> Lanes:
        # Arrays wrap by themselves, so only an integer must be kept within 64 bits.
        bits, depends = values[0].bits, values[0].depends
        shared, varying = (bits + offset, None) if isinstance(bits, int) else (offset, bits)
        for position, index_width, stride in strides:
            index = values[position]
            steps = index.bits if index_width >= width else _extended(index.bits, index_width)
            depends |= index.depends
            if isinstance(steps, int):
                shared += steps * stride
            else:
                varying = steps * stride if varying is None else varying + steps * stride
        if varying is None:
            return Lanes(shared & mask, depends)
        bits = varying + (shared & mask) if shared else varying
        return Lanes(bits if mask == ALL_ONES else bits & mask, depends)

    return _each(next((value.type for value in operands if value.type.kind == "vector"), types.UNKNOWN), compute)


def _cast_pointer(source: int | None, target: int | None, pointer: Lanes) -> Lanes:
    bits = pointer.bits
    if source in APERTURES:
        bits = choose(bits == _NULL, 0, bits | APERTURES[source] << 32)
    return Lanes(choose(bits == 0, _NULL, bits & _NULL) if target in APERTURES else bits, pointer.depends)


def _bitcast(source: Type, target: Type) -> Compute:
    narrow, wide = _scalar(source).bits, _scalar(target).bits
    if max(narrow, wide) > 64 or not wide or not narrow or (narrow % wide and wide % narrow):
        return unmodelled("bitcast", target)

    def piece(value: Lanes, index: int) -> Lanes:
        if wide <= narrow:
            whole = value.element(index * wide // narrow)
            return Lanes(whole.bits >> index * wide % narrow & ones(wide), whole.depends)
        parts = [value.element(index * wide // narrow + place) for place in range(wide // narrow)]
        return Lanes(sum(part.bits << place * narrow for place, part in enumerate(parts)), composite(parts).depends)

    if target.kind != "vector":
        return partial(piece, index=0)
    return lambda value: composite(piece(value, index) for index in range(min(target.count, MOST_ELEMENTS)))


def _extract_element(vector: Lanes, index: Lanes) -> Lanes:
    if isinstance(index.bits, int):
        return vector.element(index.bits).tainted(index.depends)
    found = vector.element(0)
    for place, element in enumerate(vector.elements):
        found = blend(index.bits == place, element, found)
    return found.tainted(index.depends)


def _insert_element(count: int, vector: Lanes, value: Lanes, index: Lanes) -> Lanes:
    return composite(
        _select(Lanes(index.bits == place, index.depends), value, vector.element(place)) for place in range(count)
    )


def _insert_value(type: Type, path: Sequence[int], whole: Lanes, value: Lanes) -> Lanes:
    if not path:
        return value
    inner = type.elements[path[0] if type.kind == "struct" else 0]
    return composite(
        _insert_value(inner, path[1:], whole.element(place), value) if place == path[0] else whole.element(place)
        for place in range(min(type.count, MOST_ELEMENTS))
    )


def _shuffle(count: int, result_count: int, first: Lanes, second: Lanes, order: Lanes) -> Lanes:
    places = (order.element(index).bits for index in range(result_count))
    return composite(first.element(place) if place < count else second.element(place - count) for place in places)


def operation(
    name: str, operands: Sequence[Value], type: Type, flags: Sequence[str] = (), path: Sequence[int] = ()
) -> Compute:
    """`name` is an opcode or an intrinsic. `type` is what a getelementptr indexes, or a cast's or a call's result."""
    name, first = stem_of(name) or name, operands[0].type if operands else types.UNKNOWN
    result, count = first if type == types.UNKNOWN else type, min(first.count, MOST_ELEMENTS)
    if name in _INTEGER and 0 < _scalar(first).bits <= 64 and _scalar(result).bits <= 64:
        return _each(result, _integer(name, _scalar(first).bits, _scalar(result).bits, len(operands)))
    if name in _UNCHANGED:
        return lambda value, *_: value
    match name:
        case "getelementptr":
            return _indexing(type, operands)
        case "icmp" | "fcmp":
            return _each(first, comparison(flags[-1], _scalar(first).bits, name == "fcmp"))
        case "select":
            return _each(first, _select)
        case "addrspacecast" | "llvm.amdgcn.addrspacecast.nonnull":
            return _each(first, partial(_cast_pointer, first.space, result.space))
        case "bitcast":
            return _bitcast(first, result)
        case "extractelement":
            return _extract_element
        case "insertelement":
            return partial(_insert_element, count)
        case "shufflevector":
            return partial(_shuffle, count, min(operands[2].type.count, MOST_ELEMENTS))
        case "extractvalue":
            return lambda whole: reduce(Lanes.element, path, whole)
        case "insertvalue":
            return partial(_insert_value, first, path)
    if first.kind == "vector" and result.count == first.count:
        return _each(result, unmodelled(name, _scalar(result)))
    return unmodelled(name, result)
