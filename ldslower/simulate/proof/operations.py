"""The facts about the result of a pure operation, and what a branch teaches about its condition's operands."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from ldslower.ir import types
from ldslower.ir.instructions import Instruction
from ldslower.ir.parser import CASTS
from ldslower.ir.types import Type
from ldslower.ir.values import Value, index_steps
from ldslower.simulate import arithmetic
from ldslower.simulate.lanes import ALL_ONES, Bits, Lanes, Mask, Numbers, ones
from ldslower.simulate.proof import spans
from ldslower.simulate.proof.facts import (
    ADDRESSED,
    OFFSET_BITS,
    POISON,
    UNIFORM,
    UNKNOWN,
    Fact,
    joined,
    settled,
    width_of,
)

Compute = Callable[[Sequence[Fact], Mask], Fact]
"""Takes the operands and the work-items of the path. The walk decides whether the result may stay uniform."""

MOST_ELEMENTS = 16
_SHIFTS, _DIVISIONS = ("shl", "lshr", "ashr"), ("udiv", "urem", "sdiv", "srem")
_ONLY_EXACT = frozenset(
    f"llvm.{name}"
    for name in ("abs", "usub.sat", "uadd.sat", "ctpop", "ctlz", "cttz", "fshl", "fshr", "bitreverse", "bswap")
)
_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


def opaque(facts: Sequence[Fact], mask: Mask) -> Fact:
    return UNIFORM if all(fact.is_shared for fact in facts) else UNKNOWN


def operation(
    name: str, operands: Sequence[Value], type: Type, flags: Sequence[str], checks_poison: bool = False
) -> Compute:
    """As `arithmetic.operation`. Without `checks_poison`, any flag is taken to make poison."""
    first = operands[0].type if operands else types.UNKNOWN
    if first.kind == "vector":
        return _of_vectors(name, operands, type, flags) if first.count <= MOST_ELEMENTS else opaque
    width, result = width_of(first), type if name in CASTS else first
    if name == "freeze":
        return _freeze
    if name == "select":
        return partial(_select, width_of(operands[1].type))
    if name == "llvm.expect":
        return lambda facts, mask: facts[0]
    if first.kind == "pointer" or result.kind == "pointer":
        return _of_pointers(name, operands, type, flags)
    if width and name == "icmp":
        return partial(_compare, flags[-1], width, len(flags) > 1)
    if (
        width
        and width_of(result)
        and (name in spans.BINARY or name in _ONLY_EXACT or name in ("zext", "sext", "trunc"))
    ):
        compute = arithmetic.operation(name, operands, result)
        return partial(_integer, name, compute, width, result.bits, tuple(flags), checks_poison)
    return opaque


def _integer(
    name: str,
    compute: arithmetic.Compute,
    width: int,
    result_width: int,
    flags: tuple[str, ...],
    checks_poison: bool,
    facts: Sequence[Fact],
    mask: Mask,
) -> Fact:
    is_uniform = all(fact.is_shared for fact in facts)
    if (name in _SHIFTS or name in _DIVISIONS) and not _is_defined(name, facts[1], width, mask):
        return opaque(facts, mask)
    may_be_poison = any(fact.may_be_poison for fact in facts) or name in _ONLY_EXACT
    if flags and not may_be_poison:
        may_be_poison = not checks_poison or not _keeps_flags(name, flags, facts, width, result_width, mask)
    if all(fact.bits is not None for fact in facts):
        return Fact(compute(*[Lanes(fact.bits) for fact in facts]).bits, None, is_uniform, may_be_poison)
    if name in _ONLY_EXACT or (name in ("add", "sub", "xor") and any(fact.is_unknown for fact in facts)):
        return opaque(facts, mask)
    values = [fact.values(width) for fact in facts]
    if name in spans.BINARY:
        span = spans.BINARY["add" if "disjoint" in flags else name](values[0], values[1], width)
    else:
        span = values[0] if name == "trunc" else spans.window(values[0], width, name == "sext")
    return Fact(*settled(span, result_width, mask), is_uniform, may_be_poison)


def _is_defined(name: str, right: Fact, width: int, mask: Mask) -> bool:
    """The machine's result for too long a shift or a division by 0 is not the simulator's."""
    if isinstance(right.bits, int):
        return right.bits < width if name in _SHIFTS else right.bits != 0
    span = spans.window(right.values(width), width)
    return bool(((span.high < width if name in _SHIFTS else span.low > 0) | ~mask).all())


def _keeps_flags(
    name: str, flags: tuple[str, ...], facts: Sequence[Fact], width: int, result_width: int, mask: Mask
) -> bool:
    """Is it certain that no work-item breaks what the flags promise?"""
    for flag in flags:
        values = [spans.window(fact.values(width), width, flag == "nsw") for fact in facts]
        if flag in ("nuw", "nsw") and name in ("add", "sub", "mul", "shl", "trunc"):
            whole = values[0] if name == "trunc" else spans.BINARY[name](values[0], values[1], width)
            start = -(1 << result_width - 1) if flag == "nsw" else 0
            is_kept = (whole.low >= start) & (whole.high < start + (1 << result_width))
        elif flag == "nneg":
            is_kept = values[0].high < 1 << width - 1
        elif flag == "disjoint":
            is_kept = spans.BINARY["and"](values[0], values[1], width).high == 0
        else:
            return False
        if not (is_kept | ~mask).all():
            return False
    return True


def _freeze(facts: Sequence[Fact], mask: Mask) -> Fact:
    return Fact(is_uniform=facts[0].is_uniform, may_be_poison=False) if facts[0].may_be_poison else facts[0]


def sides(condition: Fact, mask: Mask) -> tuple[Mask, Mask]:
    """The work-items for which an `i1` may be true, and those for which it may be false."""
    if condition.bits is not None:
        return mask & (condition.bits != 0), mask & (condition.bits == 0)
    if condition.span is None:
        return mask, mask
    span = spans.window(condition.span, 1)
    return mask & (span.high == 1), mask & (span.low == 0)


def _select(width: int, facts: Sequence[Fact], mask: Mask) -> Fact:
    condition, *choices = facts
    first, second = (UNKNOWN if choice is POISON else choice for choice in choices)
    here, there = sides(condition, mask)
    if not here.any() or not there.any():
        found = first if here.any() else second
    else:
        if width and first.regions is None and second.regions is None:
            # Some work-items may take a known value even if the other one is not known.
            first, second = (replace(one, span=one.values(width)) if one.is_unknown else one for one in (first, second))
        found = joined(first, here, second, there, width)
        is_uniform = all(fact.is_shared for fact in facts)
        found = replace(found, is_uniform=True) if is_uniform else found.varying()
    return replace(found, may_be_poison=True) if condition.may_be_poison else found


def _compare(predicate: str, width: int, has_flags: bool, facts: Sequence[Fact], mask: Mask) -> Fact:
    left, right = facts
    is_uniform = left.is_shared and right.is_shared
    may_be_poison = has_flags or left.may_be_poison or right.may_be_poison
    if left.bits is not None and right.bits is not None:
        bits = arithmetic.comparison(predicate, width)(Lanes(left.bits), Lanes(right.bits)).bits
        return Fact(bits, None, is_uniform, may_be_poison)
    if left.is_unknown and right.is_unknown:
        return opaque(facts, mask)
    values = left.values(width), right.values(width)
    true, false = (spans.satisfying(one, *values, width) for one in (predicate, opposite(predicate)))
    span = spans.between((false.low > false.high).astype(int), (true.low <= true.high).astype(int))
    return Fact(*settled(span, 1, mask), is_uniform, may_be_poison)


def opposite(predicate: str) -> str:
    return predicate[:-2] + _OPPOSITE[predicate[-2:]]


def narrowed(comparison: Instruction, holds: bool, left: Fact, right: Fact, mask: Mask) -> tuple[Fact, Fact]:
    """The operands of an `icmp` of integers, for work-items that may find it to be `holds`."""
    predicate, width = comparison.parts.flags[-1], comparison.operands[0].type.bits
    predicate = predicate if holds else opposite(predicate)

    def narrow(fact: Fact, relation: str, other: Fact) -> Fact:
        if fact.bits is not None or other.is_unknown:
            return fact
        values = fact.values(width)
        span = spans.satisfying(relation, values, other.values(width), width)
        # A span in the other window may be the shorter one.
        is_better = (span.low <= span.high) & (span.high - span.low < values.high - values.low)
        return Fact(*settled(spans.chosen(is_better, span, values), width, mask), fact.is_uniform, fact.may_be_poison)

    return narrow(left, predicate, right), narrow(right, predicate[:-2] + _MIRRORED[predicate[-2:]], left)


def _of_pointers(name: str, operands: Sequence[Value], type: Type, flags: Sequence[str]) -> Compute:
    """The address of a region is not known, so a pointer says nothing about the integer that is made of it."""
    source = operands[0].type
    if name == "getelementptr" and all(width_of(index.type) for index in operands):
        offset, variable = index_steps(type, tuple(operands[1:]))
        strides = [(operands.index(index), index.type.bits, stride) for index, stride in variable]
        return partial(indexed, offset, strides)
    if name in ("addrspacecast", "bitcast", "llvm.amdgcn.addrspacecast.nonnull") and type.kind == "pointer":
        if source.space == types.LDS or (source.space == types.FLAT and type.space != types.LDS):
            return lambda facts, mask: facts[0]
        if type.space == types.LDS:
            return lambda facts, mask: facts[0] if _is_in_lds(facts[0]) else opaque(facts, mask)
        return partial(_outside, source.space != types.PRIVATE)
    if name == "inttoptr" and type.space == types.LDS and source.bits == OFFSET_BITS:
        return lambda facts, mask: replace(facts[0], regions=frozenset({ADDRESSED}))
    if name == "ptrtoint" and source.space == types.LDS and type.bits == OFFSET_BITS:
        return lambda facts, mask: (
            replace(facts[0], regions=None) if facts[0].regions == frozenset({ADDRESSED}) else opaque(facts, mask)
        )
    if name == "icmp" and source.space == types.LDS and flags[-1] in ("eq", "ne"):
        return lambda facts, mask: (
            _compare(flags[-1], OFFSET_BITS, True, facts, mask)
            if facts[0].regions == facts[1].regions and len(facts[0].regions or ()) == 1
            else opaque(facts, mask)
        )
    return opaque


def _is_in_lds(pointer: Fact) -> bool:
    return bool(pointer.regions) and all(region.kind != "launch" for region in pointer.regions or ())


def _outside(is_one_memory: bool, facts: Sequence[Fact], mask: Mask) -> Fact:
    """Each work-item has private memory of its own, so one address there does not mean one value."""
    if facts[0].regions and is_one_memory:
        return facts[0]
    return Fact(is_uniform=is_one_memory and facts[0].is_shared, regions=frozenset())


def indexed(offset: int, strides: list[tuple[int, int, int]], facts: Sequence[Fact], mask: Mask) -> Fact:
    base, is_uniform = facts[0], all(fact.is_shared for fact in facts)
    if not base.regions or base.is_unknown:
        return Fact(is_uniform=is_uniform, regions=base.regions)
    if base.bits is not None and all(facts[position].bits is not None for position, _, _ in strides):
        bits = base.bits + (offset & ones(OFFSET_BITS))
        for position, width, stride in strides:
            half = 1 << width - 1
            known: Bits = facts[position].bits
            bits = bits + ((known ^ half) - half & ones(OFFSET_BITS)) * (stride & ones(OFFSET_BITS)) & ones(OFFSET_BITS)
        return Fact(bits & ones(OFFSET_BITS), None, is_uniform, True, base.regions)
    span = spans.add(base.values(OFFSET_BITS), spans.between(offset, offset, 0))
    for position, width, stride in strides:
        index = facts[position].values(width)
        index = spans.window(index, width, True) if width < OFFSET_BITS else index
        span = spans.add(span, spans.multiply(index, spans.between(stride, stride, 0)))
    return Fact(*settled(span, OFFSET_BITS, mask), is_uniform, True, base.regions)


def vector(elements: Sequence[Fact]) -> Fact:
    listed = tuple(UNKNOWN if one is POISON else one for one in elements)
    return Fact(is_uniform=all(one.is_shared for one in listed), elements=listed)


def _of_vectors(name: str, operands: Sequence[Value], type: Type, flags: Sequence[str]) -> Compute:
    """The optimiser packs the arithmetic of two addresses into one vector. Only constant places are followed."""
    places = range(operands[0].type.count)
    place = operands[-1].integer
    if name == "extractelement" and place in places:
        return lambda facts, mask: facts[0].element(place or 0)
    if name == "insertelement" and place in places:
        return lambda facts, mask: vector([facts[1] if at == place else facts[0].element(at) for at in places])
    if name == "shufflevector":
        order = [0] * operands[2].type.count if operands[2].is_null else [one.integer for one in operands[2].operands]
        if len(order) == operands[2].type.count:
            return lambda facts, mask: vector(
                [UNKNOWN if at is None else facts[at // len(places)].element(at % len(places)) for at in order]
            )
    is_element_wise = name in spans.BINARY or name in ("zext", "sext", "trunc", "icmp", "select", "freeze")
    if not is_element_wise or operands[0].type.elements[0].kind != "integer":
        return opaque
    scalars = [Value("local", one.type.elements[0], "") for one in operands]
    compute = operation(name, scalars, type.elements[0] if type.elements else type, flags)
    return lambda facts, mask: vector([compute([fact.element(at) for fact in facts], mask) for at in places])


def from_some_lane(fact: Fact, width: int, mask: Mask, waves: Numbers) -> Fact:
    """`readfirstlane`, on a path that is together. Which lane is the first that is left may not be known."""
    if fact.is_shared:
        return fact
    if fact.bits is None or not width or len(fact.regions or ()) > 1:
        return Fact(regions=fact.regions)
    least, most = np.full(waves[-1] + 1, ALL_ONES, np.uint64), np.zeros(waves[-1] + 1, np.uint64)
    np.minimum.at(least, waves[mask], fact.bits[mask])
    np.maximum.at(most, waves[mask], fact.bits[mask])
    span = spans.between(np.minimum(least, most)[waves], most[waves])
    return Fact(*settled(span, width, mask), False, fact.may_be_poison, fact.regions)
