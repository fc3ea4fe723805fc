"""Zeroes LDS at the start of a kernel."""

from ldslower.amdgpu.launch import Launch, has_whole_groups
from ldslower.amdgpu.target import Shape
from ldslower.amdgpu.teams import UNTRUE_AFTER_SYNCHRONISING, Team, running_lanes, untrue_for_group, whole_group
from ldslower.analysis.facts import WIDEST, alignment_of
from ldslower.distribute.transfer import RowCopy, Side, emit_transfer
from ldslower.ir import types
from ldslower.ir.builder import Builder
from ldslower.ir.structured import outlined
from ldslower.ir.values import Value, constant


def emit_clear(builder: Builder, regions: list[tuple[Value, int, int]], shape: Shape, is_hsa: bool) -> frozenset[str]:
    """At a kernel's entry, has the group zero each (LDS pointer, bytes, alignment) and then meet at a barrier.

    The block is not split. Gives the attributes that the kernel must drop.
    """
    regions = [region for region in regions if region[1]]
    if not regions:
        return frozenset()
    launch = Launch(shape.sizes, is_hsa, has_whole_groups(builder.owner.body.function, is_hsa), shape.most_items)
    if launch.knows_group_size:
        team, untrue = whole_group(builder, launch), untrue_for_group(launch)
    else:
        # Each wave clears everything, which needs no more than its own lanes.
        team, untrue = running_lanes(builder, None), UNTRUE_AFTER_SYNCHRONISING
    # The loops go into a function of their own, so that the kernel keeps its blocks until llc inlines it.
    arguments = [team.index, team.count, *(pointer for pointer, _, _ in regions)]
    with outlined(builder, "ldslower.clear", arguments) as (inner, (index, count, *pointers)):
        team = Team(index, count if team.count.integer is None else team.count)
        for pointer, (_, size, align) in zip(pointers, regions, strict=True):
            piece = min(align, WIDEST)
            transfer = RowCopy(
                Side(pointer, piece), constant(0, types.I8), (), constant(size), alignment_of(size), piece
            )
            emit_transfer(inner, transfer, team)
    builder.barrier()
    return untrue
