"""The intrinsics and library functions that ask about the launch, or that exchange values within a wave."""

from collections.abc import Callable

import numpy as np

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.target import declared_frame
from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.simulate.address_map import DYNAMIC
from ldslower.simulate.arithmetic import comparison
from ldslower.simulate.lanes import DATA, NOT_COMPUTED, Bits, Lanes, Mask, choose, composite, ones
from ldslower.simulate.world import ARGUMENTS, DISPATCH_PACKET, IMPLICIT_ARGUMENTS, World

_AXES = "xyz"
_PREDICATES = dict(enumerate(("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"), 32))


def _global_id(world: World, axis: int) -> Lanes:
    group = world.group_id(axis)
    return Lanes(world.ids[axis].bits + group.bits * world.group.sizes[axis], group.depends | world.size(axis).depends)


def _frame_size(world: World) -> Lanes:
    """The size of static LDS, which code uses as the address of dynamic LDS."""
    declared = declared_frame(world.kernel.attributes)
    return Lanes(declared[0] & ones(32) if declared else DYNAMIC << world.address_map.region_bits)


def _kernel_id(world: World) -> Lanes:
    numbers = world.kernel.source.metadata.integers(world.kernel.attachment(intrinsics.KERNEL_ID))
    return Lanes(numbers[0] & ones(32)) if numbers else NOT_COMPUTED


_BY_AXIS: dict[str, Callable[[World, int], Lanes]] = {
    "get_local_id": lambda world, axis: world.ids[axis],
    "get_group_id": World.group_id,
    "get_global_id": _global_id,
    "get_local_size": World.size,
    "get_enqueued_local_size": World.size,
    "get_num_groups": World.groups,
    "get_global_size": World.global_size,
}
LIBRARY = {spelling: name for name in _BY_AXIS for spelling in (f"_Z{len(name)}{name}j", f"__ockl_{name}")}
"""OpenCL's work-item functions, as a module declares them before the device libraries are linked."""
AXIS_INTRINSICS = {
    f"{prefix}.{letter}": (name, axis)
    for prefix, name in (
        ("llvm.amdgcn.workitem.id", "get_local_id"),
        ("llvm.amdgcn.workgroup.id", "get_group_id"),
        ("llvm.r600.read.local.size", "get_local_size"),
    )
    for axis, letter in enumerate(_AXES)
}
_OF_LAUNCH: dict[str, Callable[[World], Lanes]] = {
    "llvm.amdgcn.dispatch.ptr": lambda world: Lanes(DISPATCH_PACKET << 32),
    "llvm.amdgcn.implicitarg.ptr": lambda world: Lanes(IMPLICIT_ARGUMENTS << 32),
    "llvm.amdgcn.wavefrontsize": lambda world: Lanes(world.group.wave),
    "llvm.amdgcn.wave.id": lambda world: Lanes(world.items // world.group.wave),
    intrinsics.KERNEL_ARGUMENTS: lambda world: Lanes(ARGUMENTS << 32),
    intrinsics.FRAME_SIZE: _frame_size,
    intrinsics.KERNEL_ID: _kernel_id,
    intrinsics.DYNAMIC_MARKER: lambda world: Lanes(DYNAMIC << world.address_map.region_bits),
}


def is_builtin(name: str) -> bool:
    """Does a pure intrinsic depend on the launch?"""
    return name in AXIS_INTRINSICS or intrinsics.stem_of(name) in _OF_LAUNCH


def axes_read_by(function: Function, bodies: Bodies) -> set[int]:
    """The axes whose work-item ids a function asks for."""
    axes = {axis for axis, name in enumerate(intrinsics.WORK_ITEM_IDS) if name in function.called_names}
    if not LIBRARY.keys().isdisjoint(function.called_names):
        for call, name in bodies[function].calls.items():
            if LIBRARY.get(name or "") in ("get_local_id", "get_global_id") and call.operands:
                axes.add(call.operands[0].integer or 0)
    return axes


class Builtins:
    """Computes their results for the work-items of one group."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._wave = world.group.wave
        self._lane = world.items % self._wave
        self._starts = np.arange(0, world.group.count, self._wave)
        self._waves = (world.items // self._wave).astype(np.int64)

    def call(self, call: Instruction, values: list[Lanes], mask: Mask) -> Lanes | None:
        """The result of a call; None if we do not model its callee."""
        callee = call.callee or ""
        if callee in AXIS_INTRINSICS:
            name, axis = AXIS_INTRINSICS[callee]
            return _BY_AXIS[name](self._world, axis)
        if callee in LIBRARY and values:
            is_axis = isinstance(values[0].bits, int) and values[0].bits < len(_AXES)
            return _BY_AXIS[LIBRARY[callee]](self._world, values[0].bits) if is_axis else None
        stem = intrinsics.stem_of(callee)
        if stem in _OF_LAUNCH:
            return _OF_LAUNCH[stem](self._world)
        if any(value.elements for value in values):
            return None
        bits = self._across_lanes(stem.removeprefix("llvm.amdgcn."), call, [value.bits for value in values], mask)
        if bits is None:
            return None
        # The device library reads the mask of active lanes from a register, which it names in metadata.
        return Lanes(bits & ones(call.parts.type.bits), DATA if "register" in stem else composite(values).depends)

    def lane_addresses(self, base: Bits, stride: int, mask: Mask) -> Bits:
        """The first active lane gives the base for its whole wave, and each lane adds its own number of strides."""
        return self._from_first_lane(base, mask) + self._lane * stride & ones(32)

    def _across_lanes(self, name: str, call: Instruction, operands: list[Bits], mask: Mask) -> Bits | None:
        lane = self._lane
        match name, operands:
            case "mbcnt.lo", [chosen, start]:
                return np.bitwise_count(chosen & (1 << lane) - 1 & ones(32)).astype(np.uint64) + start
            case "mbcnt.hi", [chosen, start]:
                return np.bitwise_count(chosen & (1 << lane) - 1 >> 32).astype(np.uint64) + start
            case "ballot", [condition]:
                return self._ballot(condition, mask)
            case "llvm.read_register", _:
                return self._ballot(1, mask)
            case "icmp", [left, right, int(predicate)] if predicate in _PREDICATES:
                compare = comparison(_PREDICATES[predicate], call.operands[0].type.bits)
                return self._ballot(compare(Lanes(left), Lanes(right)).bits, mask)
            case "readfirstlane", [value]:
                return self._from_first_lane(value, mask)
            case "readlane", [value, source]:
                return self._from_lane(value, source)
            case "ds.bpermute", [address, value]:
                return self._from_lane(value, address >> 2)
            case "ds.swizzle", [value, int(pattern)] if pattern < 0x8000:
                return self._from_lane(value, (lane & (pattern & 31 | 32) | pattern >> 5 & 31) ^ pattern >> 10 & 31)
            case "update.dpp", [old, value, int(control), int(rows), int(banks), int(fills)]:
                return self._data_parallel(old, value, control, rows, banks, fills)
            case "mov.dpp", [value, int(control), int(rows), int(banks), int(fills)]:
                return self._data_parallel(0, value, control, rows, banks, fills)
        return None

    def _ballot(self, condition: Bits, mask: Mask) -> Bits:
        votes = np.bitwise_or.reduceat((mask & (condition != 0)).astype(np.uint64) << self._lane, self._starts)
        return votes[self._waves]

    def _from_first_lane(self, value: Bits, mask: Mask) -> Bits:
        return self._from_lane(value, np.minimum.reduceat(np.where(mask, self._lane, 64), self._starts)[self._waves])

    def _from_lane(self, value: Bits, source: Bits) -> Bits:
        if isinstance(value, int):
            return value
        return value[np.minimum(self._world.items - self._lane + source % self._wave, len(value) - 1)]

    def _data_parallel(self, old: Bits, value: Bits, control: int, rows: int, banks: int, fills: int) -> Bits | None:
        """The DPP controls that scans and reductions use. A row is 16 lanes, and a bank is 4 lanes of a row."""
        lane, shift = self._lane, control & 15
        row, place = lane & 48, lane & 15
        if control < 0x100:
            source, is_valid = lane & 60 | control >> 2 * (lane & 3) & 3, True
        else:
            patterns: dict[int, tuple[Bits, Bits]] = {
                0x100 + shift: (lane + shift, place + shift < 16),
                0x110 + shift: (lane - shift, place >= shift),
                0x120 + shift: (row | place - shift & 15, True),
                0x138: (lane - 1, lane > 0),
                0x142: (row - 1, row > 0),
                0x143: (31, lane >= 32),
            }
            if control not in patterns:
                return None
            source, is_valid = patterns[control]
        moved = choose(is_valid, self._from_lane(value, source), 0 if fills else old)
        return choose(rows >> (lane >> 4) & banks >> (place >> 2) & 1, moved, old)
