"""The packer, against a plain reference."""

from itertools import combinations, permutations
from random import Random

import pytest

from ldslower.pack.packer import Item, Partners, Problem, pack
from ldslower.pack.space import byte_range, lowest_fit


def random_problem(random, count):
    items = tuple(Item(random.randint(1, 24), 2 ** random.randint(0, 4)) for _ in range(count))
    taken = byte_range(random.randint(0, 40), random.randint(1, 9)) if random.random() < 0.5 else 0
    odds = random.choice([0, 0.3, 0.8])
    pairs = [pair for pair in combinations(range(count), 2) if random.random() < odds]
    others = [sum(1 << (sum(pair) - index) for pair in pairs if index in pair) for index in range(count)]
    return Problem(items, taken, tuple(Partners(1 << index, bits) for index, bits in enumerate(others)))


def may_share(problem, first, second):
    return problem.partners[first].others & problem.partners[second].own


def bytes_of(address, item):
    return set(range(address, address + item.size))


def best_end(problem):
    taken, ends = {at for at in range(64) if problem.taken >> at & 1}, []
    for order in permutations(range(len(problem.items))):
        placed = {}
        for index in order:
            closed = taken.union(*(held for other, held in placed.items() if not may_share(problem, index, other)))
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
    assert all(may_share(problem, *pair) for pair in combinations(range(len(held)), 2) if held[pair[0]] & held[pair[1]])
    assert packing.lower_bound <= packing.end


@pytest.mark.parametrize("seed", range(60))
def test_small_problems_reach_the_optimum(seed):
    problem = random_problem(Random(seed), 5)
    packing = pack(problem, search=True)
    assert packing.lower_bound <= packing.end == best_end(problem)


def test_bytes_are_shared_only_for_a_smaller_frame():
    problem = Problem((Item(8, 4), Item(8, 4)), byte_range(32, 4), (Partners(1, 2), Partners(2, 1)))
    assert sorted(pack(problem).addresses) == [0, 8]


def test_partners_that_are_not_in_the_problem_count_for_nothing():
    problem = Problem((Item(8, 4), Item(8, 4)), 0, (Partners(1, 4), Partners(2, 4)))
    assert pack(problem) == pack(Problem(problem.items))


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
