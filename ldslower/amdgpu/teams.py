"""Emits the code by which a work-item finds its place among those that share a job."""

from dataclasses import dataclass

from ldslower.amdgpu.launch import Launch
from ldslower.amdgpu.workitems import GroupEmitter, attributes_made_untrue, packet_word
from ldslower.ir import types
from ldslower.ir.attributes import MEMORY_CLAIMS
from ldslower.ir.builder import Builder
from ldslower.ir.structured import resized
from ldslower.ir.values import Value, constant

UNTRUE_AFTER_SYNCHRONISING = MEMORY_CLAIMS | {"nosync"}

_AXES = "xyz"
_PACKET_GRID_OFFSET = 12


@dataclass(frozen=True)
class Team:
    """Work-items that share a job. Each number below `count` is the `index` of exactly one of them."""

    index: Value
    count: Value


ALONE = Team(constant(0), constant(1))


def least(builder: Builder, left: Value, right: Value) -> Value:
    return builder.call("llvm.umin.i32", types.I32, left, right)


def _long_axes(launch: Launch) -> list[int]:
    return [axis for axis in range(3) if not launch.sizes or launch.sizes[axis] > 1]


def _size(builder: Builder, launch: Launch, axis: int) -> Value:
    """The size of the running group along one axis. The last group of a grid may be smaller than the others."""
    size = GroupEmitter(builder, launch.sizes, launch.is_hsa).size(axis)
    if launch.has_whole_groups:
        return size
    grid = packet_word(builder, _PACKET_GRID_OFFSET + 4 * axis)
    start = builder.binary("mul", builder.call(f"llvm.amdgcn.workgroup.id.{_AXES[axis]}", types.I32), size)
    return least(builder, size, builder.binary("sub", grid, start))


def whole_group(builder: Builder, launch: Launch) -> Team:
    """The work-group as a team. Work-items that are adjacent in x get adjacent indices."""
    team = ALONE
    for axis in _long_axes(launch):
        along, size = builder.call(f"llvm.amdgcn.workitem.id.{_AXES[axis]}", types.I32), _size(builder, launch, axis)
        if team is ALONE:
            team = Team(along, size)
            continue
        index = builder.binary("add nuw nsw", builder.binary("mul nuw nsw", along, team.count), team.index)
        if size.integer and team.count.integer:
            team = Team(index, constant(size.integer * team.count.integer))
        else:
            team = Team(index, builder.binary("mul nuw nsw", team.count, size))
    return team


def untrue_for_group(launch: Launch) -> frozenset[str]:
    """What a function that uses `whole_group` and a barrier, and its callers, must no longer claim."""
    untrue = attributes_made_untrue(launch.sizes) | UNTRUE_AFTER_SYNCHRONISING
    if launch.has_whole_groups:
        return untrue
    group_ids = {
        f"amdgpu-no-{unit}-id-{_AXES[axis]}" for axis in _long_axes(launch) for unit in ("workgroup", "cluster")
    }
    return untrue | group_ids | {"amdgpu-no-dispatch-ptr"}


def _bits_below(builder: Builder, low: Value, high: Value | None) -> Value:
    count = builder.call("llvm.amdgcn.mbcnt.lo", types.I32, low, constant(0))
    return count if high is None else builder.call("llvm.amdgcn.mbcnt.hi", types.I32, high, count)


def lane_number(builder: Builder, wave: int | None) -> Value:
    return _bits_below(builder, constant(-1), None if wave == 32 else constant(-1))


def running_lanes(builder: Builder, wave: int | None) -> Team:
    """The lanes that this wave really has. The 64-bit form is right for both sizes of wave."""
    mask = types.I32 if wave == 32 else types.I64
    running = builder.call(f"llvm.amdgcn.ballot.{mask}", mask, Value("literal", types.I1, "true"))
    high = None if wave == 32 else resized(builder, builder.binary("lshr", running, 32), types.I32)
    index = _bits_below(builder, resized(builder, running, types.I32), high)
    return Team(index, resized(builder, builder.call(f"llvm.ctpop.{mask}", mask, running), types.I32))


def wave_barrier(builder: Builder) -> None:
    """Orders memory between the lanes of a wave. It binds the compiler only, and costs no instruction."""
    builder.fence("release", "wavefront")
    builder.call("llvm.amdgcn.wave.barrier", types.VOID)
    builder.fence("acquire", "wavefront")
