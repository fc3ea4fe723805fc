"""The table of processors, held against llc."""

import re
import subprocess
from random import Random

import pytest

from ldslower.amdgpu.target import PROCESSORS, Machine, shape_for
from tests.tools import tool

PROCESSORS_TRIED = [
    "gfx600",
    "gfx803",
    "gfx900",
    "gfx90a",
    "gfx950",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1200",
    "gfx1250",
]


@pytest.mark.parametrize("processor", PROCESSORS_TRIED)
def test_occupancy_is_what_llc_prints(processor):
    random, text, expected = Random(processor), "", []
    for index in range(60):
        most = random.choice([1, 32, 64, 96, 128, 256, 320, 512, 1024])
        size = random.randint(0, PROCESSORS[processor].limit) >> random.randint(0, 5)
        attributes = {"amdgpu-flat-work-group-size": f"{random.choice([1, most])},{most}", "amdgpu-lds-size": str(size)}
        if PROCESSORS[processor].pairs_units:
            attributes["target-features"] = random.choice(["+cumode", "+wavefrontsize64", "+wavefrontsize32"])
        listed = " ".join(f'"{key}"="{value}"' for key, value in attributes.items())
        text += f"define amdgpu_kernel void @k{index}() {listed} {{ ret void }}\n"
        shape = shape_for(Machine(processor=processor), attributes, [])
        expected.append(shape.occupancy(size))
        assert shape.occupancy(shape.budget(size)) >= expected[-1]
        assert shape.groups(shape.budget(size)) == shape.groups(size)
    command = [tool("llc-22"), "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={processor}"]
    assembly = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert [int(found) for found in re.findall(r"; Occupancy: (\d+)", assembly)] == expected


def test_every_processor_of_llc_is_known():
    listing = subprocess.run(
        [tool("llc-22"), "-mtriple=amdgcn", "-mcpu=help"], input="", capture_output=True, text=True
    )
    names = re.findall(r"(\S+) +- Select the", listing.stderr)
    assert names
    assert set(names) <= set(PROCESSORS)
