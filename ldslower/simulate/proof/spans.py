"""Sets of integers in even steps, one set for each work-item.

A span holds ordinary integers, and stands for their remainders modulo 2 to the width. So a sum or a product is right
whether or not it wraps around. An operation for which the sign matters first moves its operands into a `window`.
The arrays hold Python's integers, which cannot overflow. They have one element if all work-items have the same set.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ldslower.simulate.lanes import Bits

Integers: TypeAlias = Any


class Span(NamedTuple):
    """`low`, `low + step` and so on, up to and with `high`. The step may be 0 if there is only one."""

    low: Integers
    high: Integers
    step: Integers


def _integers(numbers: Any) -> Integers:
    return numbers.astype(object) if isinstance(numbers, np.ndarray) else np.array([numbers], object)


def between(low: Any, high: Any, step: Any = 1) -> Span:
    return Span(_integers(low), _integers(high), _integers(step))


def exactly(bits: Bits, width: int) -> Span:
    half = 1 << width - 1
    signed = (_integers(bits) ^ half) - half
    return Span(signed, signed, _integers(0))


def anything(width: int) -> Span:
    return between(0, (1 << width) - 1)


def chosen(condition: Any, first: Span, second: Span) -> Span:
    return Span(*(np.where(condition, one, other) for one, other in zip(first, second, strict=True)))


def window(span: Span, width: int, is_signed: bool = False) -> Span:
    """The same values as signed or unsigned numbers. A span that crosses the end keeps only its low bits."""
    size = 1 << width
    start = -(size >> 1) if is_signed else 0
    if span.low.min() >= start and span.high.max() < start + size:
        return span
    low = (span.low - start) % size + start
    moved = Span(low, span.high - span.low + low, span.step)
    if (fits := moved.high < start + size).all():
        return moved
    step = np.gcd(span.step, _integers(size))
    first = (low - start) % step + start
    return chosen(fits, moved, Span(first, first + size - step, step))


def reduced(span: Span, width: int) -> Span:
    """Keeps the numbers small, and loses nothing but in a span that goes all the way round."""
    half = 1 << width - 1
    if span.low.min() >= -half and span.high.max() < half:
        return span
    low = (span.low + half) % (2 * half) - half
    moved = Span(low, span.high - span.low + low, span.step)
    is_short = span.high - span.low < 2 * half
    return moved if is_short.all() else chosen(is_short, moved, window(span, width))


def joined(first: Span, second: Span) -> Span:
    step = np.gcd(np.gcd(first.step, second.step), first.low - second.low)
    return Span(np.minimum(first.low, second.low), np.maximum(first.high, second.high), step)


def widened(old: Span, new: Span, width: int) -> Span:
    """Holds both. Where it has to grow, it keeps only the low bits, so it can grow only a few times."""
    both = joined(old, new)
    endless = window(Span(both.low, both.low + (both.step << width), both.step), width)
    return chosen(holds(old, new, width), old, endless)


def holds(outer: Span, inner: Span, width: int) -> Any:
    """For each work-item, is every value of `inner` one of `outer`?"""
    size, step = 1 << width, np.maximum(outer.step, 1)
    offset = (inner.low - outer.low) % size
    is_round = (outer.high - outer.low + step >= size) & (size % step == 0)
    is_inside = is_round | (offset + inner.high - inner.low <= outer.high - outer.low)
    return is_inside & (offset % step == 0) & ((inner.step % step == 0) | (inner.low == inner.high))


def clipped(span: Span, least: Integers, most: Integers) -> Span:
    """Its values from `least` to `most`. Where there are none, `low` is above `high`."""
    step = np.maximum(span.step, 1)
    low, high = np.maximum(span.low, least), np.minimum(span.high, most)
    return Span(low + (span.low - low) % step, high - (high - span.low) % step, span.step)


def satisfying(predicate: str, left: Span, right: Span, width: int) -> Span:
    """The values of `left` for which an `icmp` with some value of `right` holds; see `clipped`."""
    left, right = (window(one, width, predicate[0] == "s") for one in (left, right))
    match predicate[-2:]:
        case "lt" | "le":
            return clipped(left, left.low, right.high - int(predicate[-1] == "t"))
        case "gt" | "ge":
            return clipped(left, right.low + int(predicate[-1] == "t"), left.high)
        case "eq":
            return clipped(left, right.low, right.high)
    is_one = right.low == right.high
    at_low, at_high = (_integers((is_one & (end == right.low)).astype(int)) for end in (left.low, left.high))
    return clipped(left, left.low + at_low, left.high - at_high)


def add(left: Span, right: Span, width: int = 0) -> Span:
    return Span(left.low + right.low, left.high + right.high, np.gcd(left.step, right.step))


def subtract(left: Span, right: Span, width: int = 0) -> Span:
    return Span(left.low - right.high, left.high - right.low, np.gcd(left.step, right.step))


def multiply(left: Span, right: Span, width: int = 0) -> Span:
    corners = [one * other for one in (left.low, left.high) for other in (right.low, right.high)]
    step = np.gcd(np.gcd(left.low * right.step, right.low * left.step), left.step * right.step)
    return Span(reduce(np.minimum, corners), reduce(np.maximum, corners), step)


def _power(shift: Span, width: int) -> Span:
    """2 to the power of each amount. The caller has made sure that those that matter are below the width."""
    shift = window(shift, width)
    low, high = (1 << np.minimum(end, width - 1) for end in (shift.low, shift.high))
    return Span(low, high, np.where(low == high, 0, low))


def _quotient(left: Span, right: Span) -> Span:
    """Rounds down. The caller has made sure that the divisors that matter are positive."""
    least, most = np.maximum(right.low, 1), np.maximum(right.high, 1)
    step = np.where((least == most) & (left.step % least == 0), left.step // least, 1)
    return Span(
        np.minimum(left.low // least, left.low // most), np.maximum(left.high // least, left.high // most), step
    )


def _remainder(left: Span, right: Span, width: int) -> Span:
    left, right = window(left, width), window(right, width)
    divisor = np.maximum(right.high, 1)
    step = np.gcd(left.step, divisor)
    by_one = chosen(
        left.low // divisor == left.high // divisor,
        Span(left.low % divisor, left.high % divisor, left.step),
        Span(left.low % step, left.low % step + divisor - step, step),
    )
    return chosen(right.low == right.high, by_one, between(0, np.minimum(left.high, divisor - 1)))


def _signed(unsigned: Callable[[Span, Span, int], Span], is_remainder: bool) -> Callable[[Span, Span, int], Span]:
    def compute(left: Span, right: Span, width: int) -> Span:
        left, right = window(left, width, True), window(right, width, True)
        most = np.maximum(abs(left.low), abs(left.high))
        most = np.minimum(most, np.maximum(abs(right.low), abs(right.high))) if is_remainder else most
        return chosen((left.low >= 0) & (right.low > 0), unsigned(left, right, width), between(-most, most))

    return compute


def _divide(left: Span, right: Span, width: int) -> Span:
    return _quotient(window(left, width), window(right, width))


def _known_bits(span: Span, width: int) -> Integers:
    """The power of two below which all its values have the same bits."""
    return np.gcd(np.where(span.low == span.high, 0, span.step), _integers(1 << width))


def _bitwise(name: str) -> Callable[[Span, Span, int], Span]:
    def compute(left: Span, right: Span, width: int) -> Span:
        left, right = window(left, width), window(right, width)
        known = [_known_bits(one, width) for one in (left, right)]
        step, most = np.minimum(*known), np.minimum(left.high + right.high, _integers((1 << width) - 1))
        if name == "and":
            # Low bits that are 0 in one operand are 0 in the result.
            zeros = np.maximum(np.gcd(known[0], left.low), np.gcd(known[1], right.low))
            bits, step, least, most = (
                left.low & right.low,
                np.maximum(step, zeros),
                0,
                np.minimum(left.high, right.high),
            )
        elif name == "or":
            bits, least = left.low | right.low, np.maximum(left.low, right.low)
        else:
            bits, least = left.low ^ right.low, 0
        found = clipped(Span(bits % step, bits % step + (1 << width) - step, step), least, most)
        if name != "and":
            return found
        # A mask may keep only high bits, on which all values agree.
        unit, kept = np.gcd(right.low, _integers(1 << width)), left.low & right.low
        is_one = (right.low == right.high) & (left.low // unit == left.high // unit)
        found = chosen(is_one, between(kept, kept, 0), found)
        is_mask = (right.low == right.high) & (right.low & right.low + 1 == 0) & (right.low + 1 < 1 << width)
        return chosen(is_mask, _remainder(left, between(right.low + 1, right.low + 1, 0), width), found)

    return compute


def _extreme(pick: Callable[..., Integers], is_signed: bool) -> Callable[[Span, Span, int], Span]:
    def compute(left: Span, right: Span, width: int) -> Span:
        left, right = window(left, width, is_signed), window(right, width, is_signed)
        return Span(pick(left.low, right.low), pick(left.high, right.high), joined(left, right).step)

    return compute


BINARY: dict[str, Callable[[Span, Span, int], Span]] = {
    "add": add,
    "sub": subtract,
    "mul": multiply,
    "shl": lambda left, right, width: multiply(left, _power(right, width)),
    "lshr": lambda left, right, width: _quotient(window(left, width), _power(right, width)),
    "ashr": lambda left, right, width: _quotient(window(left, width, True), _power(right, width)),
    "udiv": _divide,
    "urem": _remainder,
    "sdiv": _signed(_divide, is_remainder=False),
    "srem": _signed(_remainder, is_remainder=True),
    **{name: _bitwise(name) for name in ("and", "or", "xor")},
    "llvm.umin": _extreme(np.minimum, False),
    "llvm.umax": _extreme(np.maximum, False),
    "llvm.smin": _extreme(np.minimum, True),
    "llvm.smax": _extreme(np.maximum, True),
}
"""Each takes the two operands and their width."""
