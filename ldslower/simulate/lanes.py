"""A value as every work-item of the group holds it, and what that value depends on."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from ldslower.ir.types import Type

Bits: TypeAlias = Any
"""An `int` if all work-items hold the same, or else an array of `uint64`. Most arithmetic is written alike for both."""
Mask: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[np.int64]

# What a value depends on is a set of these bits. With none, it depends on ids and loop counters alone.
SAMPLED = 1
"""A made-up value that the whole group shares."""
DATA = 2
"""Loaded data, or an operation that we do not model."""
STEERED = 4
"""A branch that depends on data, or a loop that was cut short."""
POLLED = 8
"""An atomic read, by which one wave may learn that another is done."""
UNKNOWN = 16
"""A value that was not computed, so that it cannot even be compared with another."""
GUESSED = 32
"""The size of a group whose shape is a guess."""
REREAD = 64
"""Data from LDS. The group has stored it there itself, so it may well be exact."""
VOLATILE = 128
"""A volatile read. It counts as a poll only if a loop without barriers waits for it."""
PLACED = 256
"""The group's place in the grid."""
UNNAMED = 512
"""A made-up value that has no name, such as the size of the grid or a pointer."""
BOUNDING = 1024
"""A test that may keep an index inside its array: of the local id against an argument, or of data."""
FOREIGN = 2048
"""Data from outside the group, which may be anything. It keeps this bit on its way through LDS."""
LATE = 4096
"""A loop's counter after the first trip, where each work-item's data ends the loop. Real data may never get so far."""
FIRST_SAMPLE = 8192
"""This bit and each higher one stands for one sampled value that has a name."""
UNRELIABLE = DATA | STEERED
MADE_UP = SAMPLED | UNRELIABLE

ALL_ONES = (1 << 64) - 1
MOST_ELEMENTS = 256


class Lanes(msgspec.Struct, gc=False):
    """One value, which is never changed. A vector or an aggregate has `elements`, and its `bits` mean nothing.

    A run makes one for each instruction, and a `Struct` is made several times faster than a dataclass.
    """

    bits: Bits
    depends: int = 0
    elements: tuple["Lanes", ...] = ()

    def element(self, index: int) -> "Lanes":
        """A scalar stands for a vector that has it in every place."""
        return self.elements[index % len(self.elements)] if self.elements else self

    def tainted(self, depends: int) -> "Lanes":
        if self.elements:
            return composite(element.tainted(depends) for element in self.elements) if depends else self
        return Lanes(self.bits, self.depends | depends) if depends & ~self.depends else self

    def leaves(self) -> list["Lanes"]:
        return [leaf for element in self.elements for leaf in element.leaves()] if self.elements else [self]


NOT_COMPUTED = Lanes(0, DATA | UNKNOWN)


def composite(elements: Iterable[Lanes]) -> Lanes:
    listed, depends = tuple(elements), 0
    for element in listed:
        depends |= element.depends
    return Lanes(0, depends, listed)


def through_branches(control: int) -> int:
    """What a value depends on if branches that depend on `control` have chosen it."""
    return control & ~(DATA | POLLED | VOLATILE | UNKNOWN) | (STEERED if control & DATA else 0)


def of_lane_test(depends: int, limits_the_place: bool) -> int:
    """What a comparison depends on whose result differs between work-items.

    `limits_the_place` says that it orders two values, of which just one depends on the group's place in the grid. Such
    a test of the global id against a single argument only ends the grid, so whole groups pass it in any real launch.
    """
    is_of_grid = limits_the_place and (depends // FIRST_SAMPLE).bit_count() <= 2
    return depends | BOUNDING if depends & SAMPLED and not is_of_grid else depends


@cache
def ones(width: int) -> int:
    return (1 << width) - 1 if 0 < width < 64 else ALL_ONES


def choose(condition: Bits, chosen: Bits, other: Bits) -> Bits:
    if not isinstance(condition, np.ndarray):
        return chosen if condition else other
    if isinstance(chosen, int) and isinstance(other, int):
        return chosen if chosen == other else np.where(condition, np.uint64(chosen), np.uint64(other))
    return np.where(condition, chosen, other)


def blend(condition: Bits, chosen: Lanes, other: Lanes) -> Lanes:
    if chosen is other:
        return chosen
    if count := len(chosen.elements or other.elements):
        return composite(blend(condition, chosen.element(index), other.element(index)) for index in range(count))
    return Lanes(choose(condition, chosen.bits, other.bits), chosen.depends | other.depends)


def scramble(bits: Bits) -> Bits:
    """Noise that is the same for the same input."""
    bits = (bits + 0x632BE59BD9B4E019 & ALL_ONES) * 0x9E3779B97F4A7C15 & ALL_ONES
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93 & ALL_ONES
    return bits ^ bits >> 32


def members(type: Type) -> list[tuple[int, Type]]:
    """The offset and the type of each element; none for a scalar, or for an array too long to follow."""
    if type.kind == "struct":
        return list(zip(type.offsets, type.elements, strict=True))
    if not type.elements or type.size > 8 * MOST_ELEMENTS:
        return []
    return [(index * type.elements[0].size, type.elements[0]) for index in range(type.count)]


def build(type: Type, leaf: Callable[[int, Type], Lanes], offset: int = 0) -> Lanes:
    """A value of any type, from a function that gives the scalar at each offset."""
    if not type.elements:
        return leaf(offset, type)
    listed = members(type)
    return composite(build(inner, leaf, offset + start) for start, inner in listed) if listed else NOT_COMPUTED


def scalars(value: Lanes, type: Type, offset: int = 0) -> list[tuple[int, int, Lanes]]:
    """The offset, the size and the value of each scalar in a value."""
    if not type.elements or not (listed := members(type)):
        size = type.store_size
        return [(offset, size, value if size <= 8 else NOT_COMPUTED)]
    return [
        found
        for index, (start, inner) in enumerate(listed)
        for found in scalars(value.element(index), inner, offset + start)
    ]
