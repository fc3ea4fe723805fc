"""Generated programs are valid and mean one thing, whatever the order of work-items or what LLVM does to them."""

import re
import subprocess
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llvmlite import binding

from tests.generator import LLVM_CAN_LOWER, Features, generate
from tests.harness import ORDERS, Hang, Program
from tests.tools import tool


def through(name, text, *options):
    return subprocess.run([tool(name), *options], input=text, text=True, capture_output=True, check=True).stdout


def check_all_orders(program):
    binding.parse_assembly(program.text).verify()
    compiled = Program(program.text, check_claims=True)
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


ACCESS = r"(?:load|store) [^\n]*"
COPY = r"call void @llvm\.amdgcn\.[\w.]*(?:load|to)\.lds[^\n]*ptr addrspace\(3\) "
IN_A_SPIN = r"\nspin\d+:\n(?:  [^\n]*\n)*?  [^\n]*"
# Each switch, with the shapes of text that it stands for.
SHAPES = {
    "direct_loads": [
        r"call void @llvm\.amdgcn\.global\.load\.lds",
        r"call void @llvm\.amdgcn\.load\.to\.lds",
        r"call void @llvm\.amdgcn\.raw\.ptr\.buffer\.load\.lds",
        COPY + r"%base",
        COPY + r"%\w+, i32 16",
        r"define [^\n]*@function(?:[^\n]*\n(?!\}))*?  " + COPY,
    ],
    "merged_direct_loads": [
        rf"(%\w+) = {merge} [^\n]*\n(?:  [^\n]*\n){{,6}}  {COPY}\1," for merge in ("select", "phi")
    ],
    "spins": [
        IN_A_SPIN + r"load atomic i32, ptr addrspace\(1\)",
        IN_A_SPIN + r"load (?:atomic|volatile) i32, ptr addrspace\(3\)",
        IN_A_SPIN + r"load volatile",
        IN_A_SPIN + r"@llvm\.memcpy[^\n]*i1 true",
        IN_A_SPIN + r"buffer\.load\.i32",
        IN_A_SPIN + r"call i32 @poll",
        r"(?s)define weak i32 @poll[^\n]*(#\d+) \{.*attributes \1 = [^\n]*nosync",
    ],
    "alias_claims": [
        *(
            rf"{ACCESS}{pointer} [^\n]*!alias\.scope !\d+, !noalias"
            for pointer in (r"ptr addrspace\(3\)", r"ptr addrspace\(5\)", "ptr(?! addr)")
        ),
        *(rf"{ACCESS}addrspace\({space}\)[^\n]*!invariant\.group" for space in (3, 5)),
        r'= !\{!"lds\d+", !',
        r'= !\{!"private\d+", !',
        r"call i32 [^\n]*!alias\.scope",
        r"addrspace\(3\) noalias %pointer",
        r"addrspace\(5\) noalias %pointer",
        r"(?s)%pointer\) (#\d+) \{\nentry:\n  %\w+ = alloca.*attributes \1 = [^\n]*alwaysinline",
    ],
    "base_arguments": [
        rf"(?s)define {linkage} i32 (@indexes\d+)\(.*call i32 \1\([^\n]*@dynamic" for linkage in ("internal", "hidden")
    ],
    "implied_alignment": [
        r"addrspace\(3\) global [^\n]*(?:poison|undef)\n",
        r"and i32 ptrtoint \(ptr addrspace\(3\) @lds\d+ to i32\), 15",
        r"getelementptr [^\n]*i64, ptr addrspace\(3\) @narrow",
    ],
}


@pytest.mark.parametrize("switch", SHAPES)
def test_each_shape_occurs_and_its_switch_removes_it(switch):
    missing = SHAPES[switch]
    for seed in range(400):
        text = generate(Random(seed)).text
        if not (missing := [shape for shape in missing if not re.search(shape, text)]):
            break
    assert not missing
    for seed in range(20):
        text = generate(Random(seed), Features(**{switch: False})).text
        assert not [shape for shape in SHAPES[switch] if re.search(shape, text)]


def test_a_barrier_before_the_signal_hangs_a_spinning_program():
    program = next(found for seed in range(100) if "\nspin" in (found := generate(Random(seed))).text)
    text = re.sub(r"  store atomic i32 1", r"  call void @llvm.amdgcn.s.barrier()\n\g<0>", program.text)
    with pytest.raises(Hang, match="spins"):
        program.results(Program(text))


def test_most_programs_notice_when_all_variables_overlap():
    def notices(program):
        lines = [
            line + ", !absolute_symbol !{i32 0, i32 1}" if line.startswith("@lds") and " global " in line else line
            for line in program.text.split("\n")
        ]
        return program.results(Program("\n".join(lines))) != program.results(Program(program.text))

    assert sum(notices(generate(Random(seed), Features(pins=False))) for seed in range(30)) >= 10
