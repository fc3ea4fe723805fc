"""What is known of a value, and how the facts of two paths are joined."""

from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from ldslower.ir.types import Type
from ldslower.simulate.lanes import Bits, Mask, choose
from ldslower.simulate.proof import spans
from ldslower.simulate.proof.spans import Span

OFFSET_BITS = 32


class Region(NamedTuple):
    """What a pointer is an offset into.

    variable   An LDS variable to which the compiler will give bytes of its own.
    argument   A `local` argument of an OpenCL kernel.
    dynamic    Dynamic LDS, which all its variables start at.
    loose      LDS that may lie anywhere. The one without a name starts at address 0.
    launch     Constant memory that describes the launch.
    """

    kind: Literal["variable", "argument", "dynamic", "loose", "launch"]
    name: str = ""
    size: int | None = None

    def may_overlap(self, other: "Region") -> bool:
        """For two different regions of LDS."""
        kinds = {self.kind, other.kind}
        return "loose" in kinds or kinds == {"argument", "dynamic"}


ADDRESSED = Region("loose")


class Fact(msgspec.Struct, frozen=True, eq=False, gc=False):
    """The default is the worst. It says nothing of the work-items that are not on its path."""

    bits: Bits | None = None
    """An integer or a pointer's offset, if each work-item's is known."""
    span: Span | None = None
    """Otherwise the values that it may have; None for all."""
    is_uniform: bool = False
    """Do all work-items hold the same, whatever it is?"""
    may_be_poison: bool = True
    regions: frozenset[Region] | None = None
    """Where a pointer may point. It is empty for other memory than LDS, and None if the origin is not known."""
    elements: tuple["Fact", ...] = ()
    """Those of a short vector."""

    @property
    def is_shared(self) -> bool:
        """On a path that is together, do all work-items hold the same?"""
        return self.is_uniform or (isinstance(self.bits, int) and (self.regions is None or len(self.regions) == 1))

    @property
    def is_unknown(self) -> bool:
        return self.bits is None and self.span is None

    def values(self, width: int) -> Span:
        return spans.exactly(self.bits, width) if self.bits is not None else self.span or spans.anything(width)

    def element(self, index: int) -> "Fact":
        return self.elements[index] if index < len(self.elements) else Fact(is_uniform=self.is_uniform)

    def varying(self) -> "Fact":
        if not self.is_uniform and not self.elements:
            return self
        elements = tuple(one.varying() for one in self.elements)
        return Fact(self.bits, self.span, False, self.may_be_poison, self.regions, elements)


UNKNOWN, UNIFORM = Fact(), Fact(is_uniform=True)
POISON = Fact()
"""The constant. Where a phi may be this or something else, it is taken for the other."""


def width_of(type: Type) -> int:
    """The width of what `Fact` follows of a type; 0 if it follows nothing."""
    return OFFSET_BITS if type.kind == "pointer" else type.bits if type.kind == "integer" and type.bits <= 64 else 0


def exact(bits: Bits, is_uniform: bool = True) -> Fact:
    return Fact(bits, None, is_uniform, False)


def settled(span: Span, width: int, mask: Mask) -> tuple[Bits | None, Span | None]:
    """The `bits` and the `span` of a fact about the work-items of `mask`."""
    is_one = span.low == span.high
    if (is_one | ~mask).all():
        bits = span.low % (1 << width)
        return int(bits[0]) if len(bits) == 1 else simplest(bits.astype(np.uint64), mask), None
    if ((span.step == 1) & (span.high - span.low >= (1 << width) - 1)).all():
        return None, None
    return None, spans.reduced(span, width)


def simplest(bits: Bits, mask: Mask) -> Bits:
    if isinstance(bits, int):
        return bits
    active = bits[mask]
    return int(active[0]) if (active == active[0]).all() else bits


def joined(first: Fact, here: Mask, second: Fact, there: Mask, width: int) -> Fact:
    """The work-items of `here` may hold `first`, and those of `there` may hold `second`."""
    if first is second:
        return first
    if first is POISON or second is POISON:
        # What the other fact says of work-items that are not on its path is arbitrary, which poison allows.
        return replace(second if first is POISON else first, may_be_poison=True)
    is_uniform, may_be_poison = first.is_uniform and second.is_uniform, first.may_be_poison or second.may_be_poison
    regions = None if first.regions is None or second.regions is None else first.regions | second.regions
    bits = span = None
    if not width or first.is_unknown or second.is_unknown:
        pass
    elif first.bits is not None and second.bits is not None and not (here & there & (first.bits != second.bits)).any():
        bits = simplest(choose(here, first.bits, second.bits), here | there)
    else:
        one, other = first.values(width), second.values(width)
        both = spans.chosen(here & there, spans.joined(one, other), spans.chosen(here, one, other))
        bits, span = settled(both, width, here | there)
    return Fact(bits, span, is_uniform, may_be_poison, regions)


def covers(old: Fact, new: Fact, mask: Mask, width: int) -> bool:
    """Does all that `old` claims hold of `new`?"""
    if old is new:
        return True
    if old is POISON or old.elements or old.is_uniform > new.is_uniform or old.may_be_poison < new.may_be_poison:
        return False
    if old.regions is not None and (new.regions is None or not new.regions <= old.regions):
        return False
    if old.bits is not None and new.bits is not None:
        return not (mask & (old.bits != new.bits)).any()
    return old.is_unknown or bool((spans.holds(old.values(width), new.values(width), width) | ~mask).all())


def widened(old: Fact, new: Fact, mask: Mask, width: int) -> Fact:
    """Covers both, and can be widened only a few times more."""
    if covers(old, new, mask, width):
        return old
    both = joined(old, mask, new, mask, width)
    if both.span is None or old is POISON or new is POISON:
        return replace(both, elements=())
    bits, span = settled(spans.widened(old.values(width), new.values(width), width), width, mask)
    return replace(both, bits=bits, span=span)
