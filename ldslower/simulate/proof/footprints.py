"""Makes the footprints of an access from the facts about its pointer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ldslower.ir.values import Value
from ldslower.simulate.events import Site
from ldslower.simulate.lanes import Mask, Numbers
from ldslower.simulate.proof import spans
from ldslower.simulate.proof.facts import ADDRESSED, OFFSET_BITS, UNKNOWN, Fact, width_of
from ldslower.simulate.proof.phases import Footprint
from ldslower.simulate.proof.steps import Touch


class _Places(NamedTuple):
    """Where some work-items point, in the terms of `Footprint`."""

    waves: Numbers
    low: Numbers
    high: Numbers
    step: int
    least: int
    greatest: int


class Footprints:
    """Equal footprints are one object, so that a loop's phase stops growing."""

    def __init__(self, waves: Numbers) -> None:
        self._waves = waves
        self._numbers: dict[object, int] = {}
        self._places: list[_Places] = []
        self._known: dict[object, Footprint] = {}

    def of(self, site: Site, touch: Touch, pointer: Fact, length: int | Fact, mask: Mask) -> Iterator[Footprint]:
        """One for each region of LDS that the pointer may point into."""
        regions = [ADDRESSED] if pointer.regions is None else [one for one in pointer.regions if one.kind != "launch"]
        size = length if isinstance(length, int) else _greatest(length, touch.size, mask)
        if not regions or not size:
            return
        number = self._number_of(UNKNOWN if pointer.regions is None else pointer, mask)
        waves, low, high, step, least, greatest = self._places[number]
        for region in sorted(regions, key=lambda region: region[:2]):
            if (key := (site, touch.is_write, size, number, region)) not in self._known:
                is_exact = not step and (isinstance(length, int) or length.bits is not None)
                is_outside = is_exact and (least < 0 or greatest + size > (region.size or 1 << OFFSET_BITS))
                home = region.name if region.kind == "variable" and not is_outside else None
                what = site, region, touch.is_write, touch.is_atomic, size
                constant = _constant(touch, low, step, size)
                self._known[key] = Footprint(*what, waves, low, high, step, is_outside, constant, home)
            yield self._known[key]

    def _number_of(self, pointer: Fact, mask: Mask) -> int:
        """The index of its offsets in `_places`. An offset that all share is found again without any array."""
        lanes = mask.tobytes()
        if isinstance(pointer.bits, int) and (lanes, pointer.bits) in self._numbers:
            return self._numbers[lanes, pointer.bits]
        low, high, step = _offsets(pointer, mask)
        key = lanes, low.tobytes(), high.tobytes() if step else b"", step
        if (number := self._numbers.setdefault(key, len(self._places))) == len(self._places):
            self._places.append(_Places(self._waves[mask], low, high, step, int(low.min()), int(low.max())))
        if isinstance(pointer.bits, int):
            self._numbers[lanes, pointer.bits] = number
        return number


def _greatest(length: Fact, value: int | Value, mask: Mask) -> int:
    width = width_of(value.type) if isinstance(value, Value) else 0
    most = np.broadcast_to(spans.window(length.values(width), width).high, mask.shape)[mask].max() if width else 1 << 64
    return min(int(most), 1 << OFFSET_BITS)


def _offsets(pointer: Fact, mask: Mask) -> tuple[Numbers, Numbers, int]:
    """As signed numbers, since an offset just before a region is far more likely than one of gigabytes."""
    if pointer.bits is not None:
        bits = np.full(np.count_nonzero(mask), pointer.bits) if isinstance(pointer.bits, int) else pointer.bits[mask]
        known = bits.astype(np.int32).astype(np.int64)
        return known, known, 0
    span = spans.window(pointer.values(OFFSET_BITS), OFFSET_BITS, is_signed=True)
    steps = np.where(span.low == span.high, 0, span.step)
    low, high, steps = (np.broadcast_to(one.astype(np.int64), mask.shape)[mask] for one in (span.low, span.high, steps))
    return low, high, int(np.gcd.reduce(steps))


def _constant(touch: Touch, low: Numbers, step: int, size: int) -> str | None:
    """Two stores of one constant agree where they overlap if it is 0, or if both lie at multiples of their size."""
    stored = touch.stored
    if stored is None or stored.kind != "literal" or stored.is_undefined or stored.type.kind == "pointer":
        return None
    if stored.is_all_zeros:
        return "0"
    return stored.identity if size & size - 1 == 0 and not step % size and not (low % size).any() else None
