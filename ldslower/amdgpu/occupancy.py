"""What holds a kernel at its occupancy, and whether less LDS would raise it. This is advice; no plan rests on it.

llc's own figure is the best over all group sizes that a kernel allows, and takes no notice of the granule. Here the
group has one size, and takes LDS in whole granules, as it does on the hardware.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ldslower.amdgpu.target import Shape
from ldslower.ir.types import round_up
from ldslower.toolchain.assembly import Figures

Limit = Literal["lds", "vgprs", "sgprs", "group-size", "waves-per-eu"]

# The most scalar registers with which an execution unit holds 10 waves, 9, 8 and so on. From gfx10 they set no bound.
_SCALAR_STEPS_GFX6 = (48, 56, 64, 72, 80)
_SCALAR_STEPS_GFX8 = (80, 88, 100)
_MOST_WAVES_BEFORE_GFX10 = 10


@dataclass(frozen=True)
class Residency:
    """A kernel in groups of `items` work-items and `size` bytes of LDS. Without `figures`, registers set no limit."""

    shape: Shape
    items: int
    size: int
    figures: Figures | None

    @property
    def waves(self) -> int:
        """The waves that fit on one execution unit."""
        return min(self._bounds.values())

    @property
    def limited_by(self) -> tuple[Limit, ...]:
        """All that would have to change for one more wave. Nothing, if the processor has room for no more."""
        if self.waves == self.shape.processor.most_waves:
            return ()
        limits = [limit for limit, waves in self._bounds.items() if waves == self.waves]
        if "group-size" in limits:
            # LDS of any size would give that same figure.
            limits.remove("lds")
        elif "lds" in limits:
            limits += [limit for limit, waves in self._in_whole_groups.items() if waves <= self.waves]
        return tuple(dict.fromkeys(limits))

    @property
    def next_step(self) -> tuple[int, int] | None:
        """The largest size that gives more waves, and those waves. None if something else holds the kernel too."""
        most = min(self._in_whole_groups.values())
        if most <= self.waves:
            return None
        sizes = range(0, self.size, self.shape.processor.granule)
        size = sizes[bisect_left(sizes, True, key=lambda size: self._by_lds(size) <= self.waves) - 1]
        return size, min(self._by_lds(size), most)

    @cached_property
    def _launched(self) -> Shape:
        most = self.shape.processor.most_waves
        return replace(self.shape, fewest_items=self.items, most_items=self.items, most_waves=most)

    def _by_lds(self, size: int) -> int:
        return self._launched.occupancy(round_up(size, self.shape.processor.granule))

    @cached_property
    def _bounds(self) -> dict[Limit, int]:
        """The waves that each limit would allow by itself."""
        bounds: dict[Limit, int] = {"lds": self._by_lds(self.size)}
        if self.figures and self.figures.vgprs is not None:
            bounds["vgprs"] = waves_with_vgprs(self.shape, self.figures.vgprs)
        if self.figures and self.figures.sgprs is not None:
            bounds["sgprs"] = waves_with_sgprs(self.shape, self.figures.sgprs)
        return bounds | {"group-size": self._by_lds(0), "waves-per-eu": self.shape.most_waves}

    @cached_property
    def _in_whole_groups(self) -> dict[Limit, int]:
        """The limits other than LDS, rounded down to whole groups. Freeing LDS helps only if one more group fits."""
        units, group = self.shape.units, self.shape.waves_in(self.items)
        others = {limit: waves for limit, waves in self._bounds.items() if limit != "lds"}
        return {limit: -(-(waves * units // group) * group // units) for limit, waves in others.items()}


def waves_with_vgprs(shape: Shape, count: int) -> int:
    total, granule, _ = shape.registers
    return max(1, min(total // round_up(max(count, 1), granule), shape.processor.most_waves))


def waves_with_sgprs(shape: Shape, count: int) -> int:
    processor = shape.processor
    if processor.generation >= 10:
        return processor.most_waves
    steps = _SCALAR_STEPS_GFX8 if processor.generation >= 8 else _SCALAR_STEPS_GFX6
    return min(_MOST_WAVES_BEFORE_GFX10 - bisect_left(steps, count), processor.most_waves)
