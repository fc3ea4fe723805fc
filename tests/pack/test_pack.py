"""The packer and the processor table, each against a plain reference."""

import re
import subprocess
from itertools import combinations, permutations
from random import Random

import pytest

from ldslower.amdgpu.target import PROCESSORS, Machine, shape_for
from ldslower.callgraph.reach import Reach
from ldslower.pack.packer import Item, Problem, pack
from ldslower.pack.space import byte_range, lowest_fit
from tests.tools import tool


def random_problem(random, count):
    items = tuple(Item(random.randint(1, 24), 2 ** random.randint(0, 4)) for _ in range(count))
    taken = byte_range(random.randint(0, 40), random.randint(1, 9)) if random.random() < 0.5 else 0
    odds = random.choice([0, 0.3, 0.8])
    return Problem(items, taken, frozenset(pair for pair in combinations(range(count), 2) if random.random() < odds))


def bytes_of(address, item):
    return set(range(address, address + item.size))


def best_end(problem):
    taken, ends = {at for at in range(64) if problem.taken >> at & 1}, []
    for order in permutations(range(len(problem.items))):
        placed = {}
        for index in order:
            closed = taken.union(
                *(held for other, held in placed.items() if tuple(sorted((index, other))) not in problem.compatible)
            )
            item = problem.items[index]
            placed[index] = next(held for at in range(0, 999, item.align) if not (held := bytes_of(at, item)) & closed)
        ends.append(max(taken.union(*placed.values())) + 1)
    return min(ends)


@pytest.mark.parametrize("seed", range(60))
def test_packings_are_valid(seed):
    problem = random_problem(Random(seed), 1 + seed % 20)
    packing = pack(problem, search=True)
    held = [bytes_of(address, item) for address, item in zip(packing.addresses, problem.items, strict=True)]
    assert all(address % item.align == 0 for address, item in zip(packing.addresses, problem.items, strict=True))
    assert not any(problem.taken >> at & 1 or at >= packing.end for found in held for at in found)
    assert all(
        pair in problem.compatible for pair in combinations(range(len(held)), 2) if held[pair[0]] & held[pair[1]]
    )
    assert packing.lower_bound <= packing.end


@pytest.mark.parametrize("seed", range(60))
def test_small_problems_reach_the_optimum(seed):
    problem = random_problem(Random(seed), 5)
    packing = pack(problem, search=True)
    assert packing.lower_bound <= packing.end == best_end(problem)


def test_bytes_are_shared_only_for_a_smaller_frame():
    problem = Problem((Item(8, 4), Item(8, 4)), byte_range(32, 4), frozenset({(0, 1)}))
    assert sorted(pack(problem).addresses) == [0, 8]


def test_the_lowest_fit_is_the_lowest():
    random = Random(0)
    for _ in range(500):
        taken, size, align = (
            random.getrandbits(40) & random.getrandbits(40),
            random.randint(1, 6),
            2 ** random.randint(0, 6),
        )
        assert lowest_fit(taken, size, align) == next(
            at for at in range(0, 999, align) if not taken & byte_range(at, size)
        )


@pytest.mark.parametrize("seed", range(10))
def test_reach_agrees_with_a_search(seed):
    random = Random(seed)
    edges = {node: [random.randrange(node - 3, 400) % 400 for _ in range(random.randint(0, 3))] for node in range(400)}
    marked = set(random.sample(range(400), 200))
    reach = Reach(edges, marked)
    assert all(reach.of([node]) == reach.below([node]) & marked for node in edges)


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
