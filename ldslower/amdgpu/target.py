"""Processors: the LDS limit, the granule, occupancy, and a kernel's budget."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ldslower.errors import LowerError
from ldslower.options import signed_features

DEFAULT_TRIPLE = "amdgcn-amd-amdhsa"
DEFAULT_PROCESSOR = "gfx942"
MOST_WORK_ITEMS = 1024
BANK_BYTES = 4
FIRST_BARRIER_ADDRESS = 0x802010
MOST_BARRIERS = 16
_SHAPING = ("target-cpu", "target-features", "amdgpu-flat-work-group-size", "amdgpu-waves-per-eu")


@dataclass(frozen=True)
class Processor:
    """What the processors of one family have in common, as far as LDS and occupancy go."""

    generation: int
    limit: int
    """The LDS that one work-group may have."""
    granule: int
    """The hardware hands out LDS in multiples of this many bytes."""
    most_waves: int
    """The most waves that one execution unit can hold."""
    pairs_units: bool = False
    """Do two compute units share a doubled pool, unless `+cumode` parts them?"""
    is_known: bool = True

    @property
    def has_direct_loads(self) -> bool:
        """Can it load from memory straight into LDS, with `s_waitcnt vmcnt` to wait for that?"""
        return self.generation in (9, 10)


_FAMILIES = {
    Processor(6, 32_768, 256, 10): "generic gfx600 gfx601 gfx602 tahiti pitcairn verde oland hainan",
    Processor(7, 65_536, 512, 10): "generic-hsa gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 kaveri hawaii kabini "
    "mullins bonaire",
    Processor(8, 65_536, 512, 10): "gfx801 gfx802 gfx803 gfx805 gfx810 carrizo iceland tonga fiji polaris10 "
    "polaris11 tongapro stoney",
    Processor(9, 65_536, 512, 10): "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic",
    Processor(9, 65_536, 512, 8): "gfx90a gfx940 gfx941 gfx942 gfx9-4-generic",
    Processor(9, 163_840, 1280, 8): "gfx950",
    Processor(10, 65_536, 512, 20, True): "gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic",
    Processor(10, 65_536, 1024, 16, True): "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic",
    Processor(11, 65_536, 1024, 16, True): "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 "
    "gfx11-generic",
    Processor(12, 65_536, 1024, 16, True): "gfx1200 gfx1201 gfx12-generic",
    Processor(12, 327_680, 2048, 16): "gfx1250 gfx1251",
}
PROCESSORS = {name: processor for processor, names in _FAMILIES.items() for name in names.split()}


_NEWER = Processor(13, 1 << 20, 1, 16, is_known=False)
"""Stands for a processor that is not in the table. `--max-lds` must give its limit, and its occupancy means nothing."""

_LARGE_REGISTER_FILE = frozenset({"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"})
COMMON_GROUP = 256


def processor_named(name: str) -> Processor:
    if name not in PROCESSORS and not re.fullmatch(r"gfx\d[-\w]+", name):
        meant = "gfx" + re.sub(r"^gfx|[-_\s]", "", name.lower())
        hint = f"did you mean {meant}?" if meant in PROCESSORS else "give one name as llc has it, such as gfx942"
        raise LowerError(f"unknown processor '{name}'; {hint}")
    return PROCESSORS.get(name, _NEWER)


def require_limit(name: str, max_lds: int | None) -> None:
    if max_lds is None and not processor_named(name).is_known:
        raise LowerError(f"unknown processor '{name}'; if it is newer than ldslower, give its LDS limit with --max-lds")


class RegisterFile(NamedTuple):
    """The vector registers of one execution unit, counted for one lane."""

    total: int
    granule: int
    addressable: int
    """The most that one wave can have."""


@dataclass(frozen=True)
class Machine:
    """What a module is compiled for, where its functions do not say."""

    triple: str = DEFAULT_TRIPLE
    processor: str = DEFAULT_PROCESSOR
    features: str = ""
    is_guess: bool = False
    """Did neither the options nor the triple name the processor?"""

    @property
    def system(self) -> str:
        return next((part for part in self.triple.split("-") if part in ("amdhsa", "amdpal", "mesa3d")), "")


def machine_for(module_triple: str, mtriple: str | None, mcpu: str | None, mattr: str) -> Machine:
    for given in filter(None, (module_triple, mtriple)):
        if not re.match(r"(amdgcn|amdgpu[\d.a-f]*)(-|$)", given):
            raise LowerError(f"the triple '{given}' is not for amdgcn; give the device side of the program")
    architecture, dash, rest = (mtriple or module_triple or DEFAULT_TRIPLE).partition("-")
    # Triples newer than LLVM 22 name the processor: amdgpu9.42 is gfx942.
    version = re.fullmatch(r"amdgpu(\d+)\.(\w+)", architecture)
    processor, *settings = (mcpu or (f"gfx{version[1]}{version[2]}" if version else DEFAULT_PROCESSOR)).split(":")
    processor_named(processor)
    return Machine(f"amdgcn{dash}{rest}", processor, signed_features([*settings, mattr]), not (mcpu or version))


def features_of(machine: Machine, attributes: Mapping[str, str]) -> dict[str, bool]:
    """The features that are turned on or off for a function with these attributes, by name.

    llc appends `-mattr` to the function's own list, and the last mention of a feature decides.
    """
    return _features(f"{attributes.get('target-features', '')},{machine.features}")


@lru_cache(maxsize=256)
def _features(listed: str) -> dict[str, bool]:
    return {feature.lstrip("+-"): not feature.startswith("-") for feature in listed.split(",") if feature}


@dataclass(frozen=True)
class Shape:
    """How one kernel's work-groups sit on its processor."""

    processor_name: str
    wave: int
    cu_mode: bool
    fewest_items: int
    most_items: int
    least_waves: int
    most_waves: int
    """The most waves on an execution unit that the kernel asks for, or that its registers allow."""
    sizes: tuple[int, int, int] | None = None
    """The required size of the group in each dimension."""

    @property
    def processor(self) -> Processor:
        return PROCESSORS.get(self.processor_name, _NEWER)

    @property
    def registers(self) -> RegisterFile:
        processor = self.processor
        if processor.generation < 10:
            return RegisterFile(512, 8, 512) if processor.most_waves == 8 else RegisterFile(256, 4, 256)
        total, granule = 1024, 8 if processor.most_waves == 20 else 16
        if self.processor_name in _LARGE_REGISTER_FILE:
            total, granule = 1536, 24
        return RegisterFile(total * 32 // self.wave, granule * 32 // self.wave, 256 if processor.pairs_units else 1024)

    @property
    def _doubled(self) -> bool:
        return self.processor.pairs_units and not self.cu_mode

    @property
    def _pool(self) -> int:
        return self.processor.limit * (2 if self._doubled else 1)

    @property
    def units(self) -> int:
        """The execution units that share one pool."""
        return 2 if self.processor.pairs_units and self.cu_mode else 4

    def waves_in(self, items: int) -> int:
        return -(-items // self.wave)

    def _most_groups(self, items: int) -> int:
        slots, waves = self.processor.most_waves * self.units, self.waves_in(items)
        return slots if waves == 1 else max(1, min(slots // waves, 32 if self._doubled else 16))

    def groups(self, size: int) -> int:
        """How many of the kernel's largest work-groups fit in a pool, with `size` bytes each."""
        granule = self.processor.granule
        wanted = -(-self.most_waves * self.units // self.waves_in(self.most_items))
        return min(self._most_groups(self.most_items), wanted, self._pool // max(-(-size // granule) * granule, 1))

    def occupancy(self, size: int) -> int:
        """The waves per execution unit that llc prints when registers set no bound. It ignores the granule."""
        fitting = self._pool // max(size, 1)
        small, large = self.waves_in(self.fewest_items), self.waves_in(self.most_items)
        small_groups = min(self._most_groups(self.fewest_items), fitting)
        waves = large * min(self._most_groups(self.most_items), fitting)
        if waves < small * small_groups:
            # That many groups may be a little larger and still fit.
            waves = small_groups * min(large, self.processor.most_waves * self.units // small_groups)
        return max(1, min(-(-waves // self.units), self.most_waves))

    def is_same_cost(self, size: int, other: int) -> bool:
        """Do frames of these sizes take as many granules, and allow the same occupancy?"""
        granule = self.processor.granule
        return -size // granule == -other // granule and self.occupancy(size) == self.occupancy(other)

    def granule_budget(self, size: int) -> int:
        """The most LDS, in whole granules, with which as many of the largest groups fit as with `size`."""
        granule = self.processor.granule
        share = self._pool // max(self.groups(size), 1) // granule * granule
        return max(size, min(share, self.processor.limit))

    def llc_budget(self, size: int) -> int:
        """The most LDS up to which llc itself promotes allocas. It ignores the granule."""
        groups = max(self.occupancy(size) * self.units // self.waves_in(self.most_items), 1)
        return min(self._pool // groups, self.processor.limit)

    def budget(self, size: int) -> int:
        """The most LDS that `granule_budget` allows and with which llc's own figure for occupancy does not fall.

        A kernel that allows large groups is seldom launched with them, so groups of `COMMON_GROUP` must not lose.
        """
        if self.sizes is None and self.fewest_items <= COMMON_GROUP < self.most_items:
            common = replace(self, fewest_items=COMMON_GROUP, most_items=COMMON_GROUP)
            return min(_budget(self, size), _budget(common, size))
        return _budget(self, size)

    def launched_with(self, sizes: tuple[int, int, int]) -> "Shape":
        items = math.prod(sizes)
        return replace(self, fewest_items=items, most_items=items, sizes=sizes)

    def with_most_waves(self, waves: int) -> "Shape":
        return replace(self, most_waves=max(1, min(waves, self.most_waves)))


@lru_cache(maxsize=4096)
def _budget(shape: Shape, size: int) -> int:
    budget, most, occupancy = size, shape.granule_budget(size), shape.occupancy(size)
    for groups in range(shape.processor.most_waves * shape.units, 0, -1):
        step = min(shape._pool // groups, most)
        if step > budget:
            if shape.occupancy(step) < occupancy:
                break
            budget = step
    return budget


def _numbers(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    return [int(part) for part in parts] if all(part.isdecimal() and len(part) < 12 for part in parts) else []


def declared_frame(attributes: Mapping[str, str]) -> list[int]:
    """The one or two numbers of `amdgpu-lds-size`."""
    return _numbers(attributes.get("amdgpu-lds-size", ""))


def shape_for(machine: Machine, attributes: Mapping[str, str], required_sizes: list[int]) -> Shape:
    """The shape that a kernel's attributes give it. Values out of range are ignored, as the backend ignores them."""
    return _shape(machine, tuple(map(attributes.get, _SHAPING)), tuple(required_sizes))


@lru_cache(maxsize=1024)
def _shape(machine: Machine, values: tuple[str | None, ...], required_sizes: tuple[int, ...]) -> Shape:
    attributes = {key: value for key, value in zip(_SHAPING, values, strict=True) if value is not None}
    name = attributes.get("target-cpu") or machine.processor
    processor = processor_named(name)
    features = features_of(machine, attributes)
    wave = 64 if processor.generation < 10 or features.get("wavefrontsize64") else 32
    items = _numbers(attributes.get("amdgpu-flat-work-group-size", ""))
    if len(items) != 2 or not 1 <= items[0] <= items[1] <= MOST_WORK_ITEMS:
        items = [1, MOST_WORK_ITEMS]
    waves = [*_numbers(attributes.get("amdgpu-waves-per-eu", "")), processor.most_waves][:2]
    sizes = None
    if len(required_sizes) == 3 and min(required_sizes) > 0:
        sizes = required_sizes[0], required_sizes[1], required_sizes[2]
    shape = Shape(name, wave, features.get("cumode", False), items[0], items[1], 1, processor.most_waves, sizes)
    needed = -(-shape.waves_in(shape.most_items) // shape.units)
    if len(waves) == 2 and needed <= waves[0] <= waves[1] <= processor.most_waves:
        # llc holds a kernel to its maximum by claiming more registers, and a wave can claim only so many.
        total, granule, addressable = shape.registers
        floor = total // (-(-addressable // granule) * granule)
        return replace(shape, least_waves=waves[0], most_waves=max(waves[1], floor))
    return replace(shape, least_waves=needed)
