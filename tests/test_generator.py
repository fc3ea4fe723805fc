"""Generated programs are valid and mean one thing, whatever the order of work-items or what LLVM does to them."""

import subprocess
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llvmlite import binding

from tests.generator import LLVM_CAN_LOWER, Features, generate
from tests.harness import ORDERS, Program
from tests.tools import tool


def through(name, text, *options):
    return subprocess.run([tool(name), *options], input=text, text=True, capture_output=True, check=True).stdout


def check_all_orders(program):
    binding.parse_assembly(program.text).verify()
    compiled = Program(program.text)
    first, *others = (program.results(compiled, order=order) for order in ORDERS)
    assert others == [first, first]


@pytest.mark.parametrize("seed", range(60))
def test_every_order_gives_the_same_results(seed):
    check_all_orders(generate(Random(seed)))


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=False))
def test_hypothesis_can_drive_the_generator(random):
    check_all_orders(generate(random))


def test_a_seed_fixes_the_program():
    assert generate(Random(1)) == generate(Random(1)) != generate(Random(2))


@pytest.mark.parametrize("seed", range(12))
def test_optimisation_keeps_the_results(seed):
    program = generate(Random(seed))
    optimised = through("opt-22", program.text, "-S", "-O2")
    assert program.results(Program(optimised), order="shuffled") == program.results(Program(program.text))


@pytest.mark.parametrize("seed", range(12))
def test_lowering_by_llvm_keeps_the_results(seed):
    program = generate(Random(seed), LLVM_CAN_LOWER)
    lowered = through("opt-22", program.text, "-S", "-passes=amdgpu-lower-module-lds")
    assert program.results(Program(lowered, lowered=True), order="backwards") == program.results(Program(program.text))


@pytest.mark.parametrize("seed", range(5))
def test_llc_compiles_the_programs(seed):
    program = generate(Random(seed), LLVM_CAN_LOWER)
    assert through("llc-22", program.text).count(".amdhsa_kernel ") == len(program.launches)


@pytest.mark.parametrize("seed", range(15))
def test_split_programs_link_to_the_same_results(seed):
    program = generate(Random(seed))
    texts = program.split(Random(seed))
    for text in texts:
        binding.parse_assembly(text).verify()
    assert program.results(Program(texts)) == program.results(Program(program.text))


def test_a_switch_removes_its_feature():
    def count(features):
        return sum("call i32 %" in generate(Random(seed), features).text for seed in range(40))

    assert count(Features(function_pointers=False)) == 0 < count(Features())


def test_most_programs_notice_when_all_variables_overlap():
    def notices(program):
        lines = [
            line + ", !absolute_symbol !{i32 0, i32 1}" if line.startswith("@lds") and " global " in line else line
            for line in program.text.split("\n")
        ]
        return program.results(Program("\n".join(lines))) != program.results(Program(program.text))

    assert sum(notices(generate(Random(seed), Features(pins=False))) for seed in range(30)) >= 10
