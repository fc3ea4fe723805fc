"""The bank model, against cases that can be counted by hand and against the emulator's own count."""

import numpy as np
import pytest

from ldslower.amdgpu.banks import MOST_PHASES, next_width, phases_of
from ldslower.amdgpu.target import PROCESSORS
from ldslower.analysis.remaps import Padding
from ldslower.simulate.cycles import Cost, costs_of, picture_of
from ldslower.simulate.events import Pattern, Region
from ldslower.simulate.launch import Group
from ldslower.simulate.remap_costs import RemapCosts, paddings_for, swizzles_for
from ldslower.simulate.widths import Transfer
from tests.emulator.banks import bank_cycles

REGION = Region("tile", None)


def group_on(processor, wave=64):
    return Group((wave, 1, 1), wave, processor, is_guess=False)


def transfer(offsets, size=4, kind="read", items=None):
    offsets = np.asarray(offsets)
    items = np.arange(len(offsets)) if items is None else items
    steps = offsets - offsets[0]
    return Transfer((), kind, REGION, Pattern(items, steps, steps.min(), steps.max()), int(offsets[0]), size, 0)


@pytest.mark.parametrize("processor", sorted(PROCESSORS))
def test_adjacent_lanes_at_adjacent_addresses_never_conflict(processor):
    for size in (1, 2, 4, 8, 16):
        for kind in ("read", "write"):
            assert max(phases_of(processor, size, kind == "read").of_lane) < MOST_PHASES
            (cost,) = costs_of([transfer(np.arange(64) * size, size, kind)], group_on(processor))
            assert cost.cycles == cost.ideal > 0


@pytest.mark.parametrize(
    ("processor", "wave", "stride", "size", "expected"),
    [
        ("gfx942", 64, 0, 4, Cost(2, 2)),
        ("gfx942", 64, 8, 4, Cost(4, 2)),
        ("gfx942", 64, 128, 4, Cost(64, 2)),
        ("gfx942", 64, 132, 4, Cost(2, 2)),
        ("gfx942", 64, 128, 16, Cost(64, 8)),
        ("gfx950", 64, 128, 8, Cost(32, 2)),
        ("gfx950", 64, 256, 16, Cost(64, 4)),
        ("gfx1100", 32, 128, 4, Cost(32, 1)),
        ("gfx1201", 32, 32, 16, Cost(8, 4)),
    ],
)
def test_strided_reads(processor, wave, stride, size, expected):
    assert costs_of([transfer(np.arange(wave) * stride, size)], group_on(processor, wave)) == [expected]


def test_counts_agree_with_the_emulator():
    random = np.random.default_rng(1)
    for _ in range(200):
        size, is_read = int(random.choice([1, 2, 4, 8, 12, 16])), bool(random.integers(2))
        lanes = np.sort(random.permutation(64)[: random.integers(1, 65)])
        offsets = random.integers(0, 200, len(lanes)) * (16 if size == 12 else size)
        (cost,) = costs_of([transfer(offsets, size, "read" if is_read else "write", lanes)], group_on("gfx942"))
        assert (cost.cycles, cost.ideal) == bank_cycles(lanes, offsets, size, is_read)


def test_picture_shows_the_lanes_that_collide():
    picture = picture_of(transfer(np.arange(64) * 64), group_on("gfx942"))
    colliding = [lane for lane in picture.lanes if lane.phase == picture.phase and picture.bank in lane.banks]
    assert len(picture.lanes) == 64
    assert len(colliding) == picture.ways == 16


def test_width_follows_alignment():
    assert [next_width(16, align, unaligned=False) for align in (16, 8, 4, 2, 1)] == [16, 8, 4, 2, 1]
    assert [next_width(16, align, unaligned=True) for align in (16, 8, 4, 2, 1)] == [16, 8, 4, 16, 16]


@pytest.mark.parametrize("remaps", [paddings_for(None), swizzles_for()], ids=["paddings", "swizzles"])
def test_remaps_are_one_to_one_and_mend_a_column(remaps):
    offsets = np.arange(1 << 13)
    for remap in remaps:
        moved = remap.moved(offsets)
        assert len(set(moved.tolist())) == len(offsets)
        assert (moved % remap.granule == offsets % remap.granule).all()
    accesses = RemapCosts([transfer(np.arange(64) * 4), transfer(np.arange(64) * 128)], group_on("gfx942"))
    assert accesses.cost() == Cost(66, 4)
    assert accesses.best(remaps)[1] == Cost(4, 4)


def test_padding_that_splits_a_wide_access_pays_for_the_pieces():
    accesses = RemapCosts([transfer(np.arange(64) * 16, 16)], group_on("gfx942"))
    assert accesses.cost(Padding(1024, 4)).cycles == 4 * accesses.cost().cycles
    assert accesses.best(paddings_for(None)) is None
