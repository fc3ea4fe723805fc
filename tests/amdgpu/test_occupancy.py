"""What limits occupancy, held to llc's own figure, and the advice that follows from it."""

import random
from itertools import product

import pytest

from ldslower.amdgpu.occupancy import Residency
from ldslower.amdgpu.target import Machine, shape_for
from ldslower.toolchain.assembly import Figures
from ldslower.toolchain.llvm import Llvm
from tests.support import kernel, module

PROCESSORS = ["gfx700", "gfx803", "gfx908", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1102", "gfx1201"]


def shape_of(processor, features=""):
    return shape_for(Machine(processor=processor, features=features), {}, [])


@pytest.mark.parametrize(
    ("processor", "features"), [*product(PROCESSORS, [""]), *product(["gfx1030", "gfx1100"], ["+wavefrontsize64"])]
)
def test_registers_allow_as_many_waves_as_llc_says(processor, features):
    last = [f"v{count - 1}" for count in range(20, 257, 12)] + [f"s{count - 1}" for count in range(40, 101, 6)]
    kernels = "".join(kernel(name, f'call void asm sideeffect "", "~{{{name}}}"()') for name in last)
    compiled = Llvm("amdgcn-amd-amdhsa", processor, features).compile(module(kernels, processor))
    assert len({figures.occupancy for figures in compiled.kernels.values()}) > 3
    for name, figures in compiled.kernels.items():
        residency = Residency(shape_of(processor, features), 256, 0, figures)
        assert residency.waves == figures.occupancy, name
        assert residency.limited_by in ((), (f"{name[0]}gprs",))


def test_the_advice_is_enough_and_no_granule_too_much():
    choices, advised = random.Random(0), 0
    for _ in range(2000):
        shape = shape_of(choices.choice(PROCESSORS))
        items, granule = choices.choice([32, 64, 192, 256, 512, 768, 1024]), shape.processor.granule
        figures = Figures(None, None, None, choices.randint(1, 64_000 // max(items, 250)), choices.randint(1, 100))
        now = Residency(shape, items, choices.randint(0, shape.processor.limit), figures)
        assert bool(now.limited_by) == (now.waves < shape.processor.most_waves)
        assert bool(now.next_step) == (now.limited_by == ("lds",))
        if now.next_step:
            size, waves = now.next_step
            assert size % granule == 0
            assert Residency(shape, items, size, figures).waves >= waves > now.waves
            assert Residency(shape, items, size + 1, figures).waves == now.waves
            advised += 1
    assert advised > 500


def test_room_for_part_of_a_group_is_no_reason_to_free_bytes():
    # A second group of 512 needs 4 waves on each unit, and 168 registers allow 3.
    residency = Residency(shape_of("gfx942"), 512, 40_000, Figures(None, None, None, 168, 20))
    assert (residency.waves, residency.limited_by, residency.next_step) == (2, ("lds", "vgprs"), None)
