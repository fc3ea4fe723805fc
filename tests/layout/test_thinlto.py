"""Lowered modules link with the real lld under ThinLTO, and the IR that lld optimised computes what the input did.

For a longer run of the generated programs: LDSLOWER_THINLTO_SEEDS=300 pytest tests/layout/test_thinlto.py -k generated
"""

import os
from random import Random

import pytest

from ldslower import LowerError
from tests.generator import Features, generate
from tests.harness import Program
from tests.layout.linking import STRATEGIES, case, link, lower_and_link

SEEDS = int(os.environ.get("LDSLOWER_THINLTO_SEEDS", "12"))


def stored_by_kernel(linked, argument):
    stores = []
    Program(linked.texts, lowered=True).run("k", [argument], stores=stores)
    return [store.address for store in stores]


def test_without_lowering_a_callee_that_owns_lds_traps(tmp_path):
    linked = link(case("thin-callee-owns-lds"), tmp_path)
    assert linked.reachable_traps() == {"reduce"}
    assert "local memory global used by non-kernel function" in linked.warnings


@pytest.mark.parametrize("hip", [False, True])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_callee_owns_lds(tmp_path, strategy, hip):
    linked = lower_and_link(case("thin-callee-owns-lds"), tmp_path, hip=hip, strategy=strategy)
    assert linked.frames == {"k": 320}
    (mine, first), (_, last) = stored_by_kernel(linked, 0), stored_by_kernel(linked, 63)
    assert last == first + 252
    assert mine + 64 <= first or first + 256 <= mine


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_function_table_shares_state(tmp_path, strategy):
    linked = lower_and_link(case("thin-function-table-shared-state"), tmp_path, strategy=strategy)
    assert linked.frames == {"k": 1088}
    (state, state_again), (_, second_of_stage) = stored_by_kernel(linked, 0), stored_by_kernel(linked, 1)
    stage = second_of_stage - 4
    assert state == state_again
    assert state + 64 <= stage or stage + 1024 <= state


@pytest.mark.parametrize("hip", [False, True])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_function_that_no_kernel_reaches(tmp_path, strategy, hip):
    linked = lower_and_link(case("function-no-kernel-reaches"), tmp_path, hip=hip, strategy=strategy)
    assert linked.frames == {"k": 16}
    assert stored_by_kernel(linked, 3) == [12]


@pytest.mark.parametrize("hip", [False, True])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_generated_programs(tmp_path, seed, hip):
    # With HIP's flags, LLVM 22 breaks function pointers across modules, LDS or not. It also fails to link the weak
    # callees of spins, and the constant that direct-to-LDS loads read.
    program = generate(Random(seed), Features(function_pointers=not hip, spins=not hip, direct_loads=not hip))
    texts = {f"part{index}": text for index, text in enumerate(program.split(Random(seed)))}
    strategy = STRATEGIES[seed % len(STRATEGIES)]
    try:
        linked = lower_and_link(texts, tmp_path, program.processor, hip, strategy=strategy)
    except LowerError as error:
        if "only an alias of an ordinary LDS variable" not in str(error):
            raise
        pytest.skip("an alias of a pin is used where the pin is unknown, which is refused")
    expected, compiled = program.results(Program(program.text)), Program(linked.texts, lowered=True)
    for order in ("forwards", "backwards"):
        assert program.results(compiled, order=order) == expected
