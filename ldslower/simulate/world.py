"""All that lies outside the work-group: its launch, its arguments and global memory.

What the launch leaves unknown is taken from a `Sample`, and marked as made up.
"""

from dataclasses import dataclass

import numpy as np

from ldslower.amdgpu.target import declared_frame
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.types import Type
from ldslower.simulate.address_map import FIRST_GLOBAL, FIRST_PARAMETER, MOST_PARAMETERS, AddressMap
from ldslower.simulate.lanes import (
    DATA,
    FIRST_SAMPLE,
    GUESSED,
    PLACED,
    SAMPLED,
    UNNAMED,
    Bits,
    Lanes,
    build,
    ones,
    scramble,
)
from ldslower.simulate.launch import Argument, Launch
from ldslower.simulate.trace import GroupId, SampleName, Trace

# The numbers of the buffers that are not globals.
DISPATCH_PACKET, IMPLICIT_ARGUMENTS, ARGUMENTS = 1, 2, 3
_FIRST_BY_REFERENCE, _FIRST_BUFFER, _LOADED_POINTERS = 0x100, 0x4000, 0x30000
_BUFFERS_OF_A_PARAMETER = 64
_USUAL_DYNAMIC_BYTES = 1 << 15

_MOST_NAMED_SAMPLES = 64
_MOST_TABLE_READS = 64


@dataclass(frozen=True)
class Sample:
    """One way to make up what the module does not say."""

    number: int
    """The first integer argument."""
    step: int
    """What each further one adds."""
    group: int
    """The group's id in x. A negative one counts from the end of the grid."""
    data_bits: int
    """How many bits of a loaded integer are noise. The others are 0."""
    patience: int = 4000
    """After so much work, loops are cut as soon as they can be."""
    explores: bool = False
    """Does the group enter code with LDS accesses even where the made-up values would keep it out?"""
    groups: int = 4
    """The size of the grid along each axis."""


class World:
    """Gives the same answer whenever it is asked the same, as memory that nobody writes would."""

    def __init__(self, kernel: Function, address_map: AddressMap, launch: Launch, sample: Sample, trace: Trace) -> None:
        self.kernel = kernel
        self.address_map = address_map
        self.sample = sample
        self._grid, self._known = launch.grid, dict(launch.arguments)
        self._launch, self._trace = launch, trace
        self.group = group = trace.group
        self._samples = trace.samples
        self.items = np.arange(group.count, dtype=np.uint64)
        x, y, _ = group.sizes
        along = self.items % x, self.items // x % y, self.items // (x * y)
        self.ids = [Lanes(ids if size > 1 else 0) for ids, size in zip(along, group.sizes, strict=True)]
        self._headers = self._launch_headers()

    def sampled(self, name: SampleName, value: int) -> Lanes:
        if name not in self._samples and len(self._samples) >= _MOST_NAMED_SAMPLES:
            return Lanes(value, SAMPLED)
        value = self._samples.setdefault(name, value)
        return Lanes(value, SAMPLED | FIRST_SAMPLE << list(self._samples).index(name))

    def is_limited(self, depends: int) -> bool:
        """Does it depend on an argument that the launch bounds? Then no other value may be supposed for it."""
        return any(argument in self._trace.samples_in(depends) for argument, _, _ in self._launch.limits)

    def size(self, axis: int) -> Lanes:
        return Lanes(self.group.sizes[axis], GUESSED if self.group.is_guess else 0)

    def group_id(self, axis: int) -> Lanes:
        groups = self.groups(axis).bits
        if groups <= 1:
            return Lanes(0)
        return self.sampled(GroupId(axis), 0 if axis else self.sample.group % groups).tainted(PLACED)

    def groups(self, axis: int) -> Lanes:
        return Lanes(self._grid[axis]) if self._grid else Lanes(self.sample.groups, SAMPLED | UNNAMED)

    def global_size(self, axis: int) -> Lanes:
        groups = self.groups(axis)
        return Lanes(groups.bits * self.group.sizes[axis], groups.depends or self.size(axis).depends)

    def arguments(self) -> list[Lanes]:
        return [self._argument(position) for position in range(len(self.kernel.parameters))]

    def _argument(self, position: int) -> Lanes:
        parameter = self.kernel.parameters[position]
        if parameter.type.space == types.LDS:
            before = sum(other.type.space == types.LDS for other in self.kernel.parameters[:position])
            return Lanes(FIRST_PARAMETER + before % MOST_PARAMETERS << self.address_map.region_bits)
        if "byref" in parameter.attributes and parameter.type.bits == 64:
            return Lanes(_FIRST_BY_REFERENCE + position << 32)
        return build(parameter.type, lambda offset, type: self._field(position, offset, type))

    def _field(self, position: int, offset: int, type: Type) -> Lanes:
        """A scalar argument, or a part of one. A position past the parameters stands for the whole segment."""
        if (known := self._known.get(Argument(position, offset))) is not None:
            return Lanes(known & ones(type.bits))
        if type.kind == "pointer":
            return Lanes(
                (_FIRST_BUFFER + (position * _BUFFERS_OF_A_PARAMETER + offset // 8) % 0x8000) << 32 & ones(type.bits),
                SAMPLED | UNNAMED,
            )
        number = self.sample.number + self.sample.step * (position + offset // 4)
        if type.kind != "integer":
            return Lanes(scramble(number + position + offset) & ones(type.bits - 2), SAMPLED)
        value = number & ones(type.bits - 1) if type.bits > 8 else int(self.sample.step == 0 < number)
        return self.sampled(Argument(position, offset), self._launch.within_limits(Argument(position, offset), value))

    def _all_lds(self) -> Lanes:
        """The end of the group's LDS. Only lowered code without LDS arguments has dynamic LDS right after its frame."""
        has_arguments = any(parameter.type.space == types.LDS for parameter in self.kernel.parameters)
        frame = () if has_arguments else declared_frame(self.kernel.attributes)[:1]
        added = _USUAL_DYNAMIC_BYTES if self._launch.dynamic_bytes is None else self._launch.dynamic_bytes
        return Lanes(sum(frame) + added & ones(32), SAMPLED | UNNAMED)

    def _launch_headers(self) -> dict[int, Lanes]:
        """The bytes of the HSA dispatch packet and of the implicit arguments, by address. The others are 0."""
        fields = [(DISPATCH_PACKET, 2, 2, Lanes(3, SAMPLED)), (IMPLICIT_ARGUMENTS, 64, 2, Lanes(3, SAMPLED))]
        fields.append((DISPATCH_PACKET, 28, 4, self._all_lds()))
        for axis in range(3):
            fields += [
                (DISPATCH_PACKET, 4 + 2 * axis, 2, self.size(axis)),
                (DISPATCH_PACKET, 12 + 4 * axis, 4, self.global_size(axis)),
                (IMPLICIT_ARGUMENTS, 4 * axis, 4, self.groups(axis)),
                (IMPLICIT_ARGUMENTS, 12 + 2 * axis, 2, self.size(axis)),
                (IMPLICIT_ARGUMENTS, 40 + 8 * axis, 8, Lanes(0, SAMPLED)),
            ]
        return {
            (buffer << 32) + offset + byte: Lanes(value.bits >> 8 * byte & 255, value.depends)
            for buffer, offset, size, value in fields
            for byte in range(size)
        }

    def load(self, address: Bits, type: Type) -> Lanes:
        """A scalar from global or constant memory. The caller adds what its address depends on."""
        if isinstance(address, int):
            return self._uniform(address, type)
        if int(address[0]) >> 32 >= FIRST_GLOBAL and self.address_map.read(int(address[0]), type.store_size):
            distinct, places = np.unique(address, return_inverse=True)
            if len(distinct) <= _MOST_TABLE_READS:
                found = [self.address_map.read(int(each), type.store_size) for each in distinct]
                bits = np.array([each.bits if each else 0 for each in found], np.uint64)[places]
                return Lanes(bits, 0 if all(each and not each.depends for each in found) else DATA)
        return self._noise(address, type)

    def _noise(self, address: Bits, type: Type) -> Lanes:
        bits = scramble(address)
        if type.kind == "pointer" and type.bits == 64:
            return Lanes(_LOADED_POINTERS + (bits & 0xFFFF) << 32, DATA)
        return Lanes(bits & ones(min(type.bits, self.sample.data_bits) if type.kind == "integer" else type.bits), DATA)

    def _uniform(self, address: int, type: Type) -> Lanes:
        """A scalar at an address that is the same for the whole group."""
        buffer, offset = address >> 32, address & ones(32)
        if buffer in (DISPATCH_PACKET, IMPLICIT_ARGUMENTS):
            bits = depends = 0
            for byte in range(min(type.store_size, 8)):
                if found := self._headers.get(address + byte):
                    bits, depends = bits | found.bits << 8 * byte, depends | found.depends
            return Lanes(bits, depends)
        if buffer == ARGUMENTS:
            return self._field(len(self.kernel.parameters), offset, type)
        if 0 <= buffer - _FIRST_BY_REFERENCE < len(self.kernel.parameters):
            return self._field(buffer - _FIRST_BY_REFERENCE, offset, type)
        if known := self.address_map.read(address, type.store_size):
            return known
        if type.kind != "integer" or type.bits < 32:
            return self._noise(address, type)
        # What a whole group reads is often a size, or where its share of the work starts and ends. So these ascend,
        # within an array and from one parameter to the next.
        place = offset // type.store_size % 64 + buffer // _BUFFERS_OF_A_PARAMETER % 16
        return Lanes(self.sample.number * (1 + place) & ones(type.bits), DATA)
