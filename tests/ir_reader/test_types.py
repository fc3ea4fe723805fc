"""Our sizes, alignments and offsets are LLVM's."""

import subprocess
from random import Random

import pytest
from llvmlite import binding

from ldslower.ir import types
from ldslower.ir.module import Module
from tests.tools import tool

INTEGERS = [f"i{bits}" for bits in (1, 2, 7, 8, 9, 16, 17, 24, 32, 33, 48, 64, 65, 96, 128, 129, 256, 1000)]
POINTERS = ["ptr", *(f"ptr addrspace({space})" for space in (*range(1, 11), 999))]
SCALARS = [*INTEGERS, *types.FLOAT_BITS, *POINTERS]


def random_type(dice, names, depth=0):
    kind = dice.randrange(7 if depth < 4 else 3)
    if kind == 0:
        return dice.choice(SCALARS)
    if kind == 1:
        return f"<{dice.choice([1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 17, 32, 64, 100])} x {dice.choice(SCALARS)}>"
    if kind == 2:
        return dice.choice(names or SCALARS)
    if kind == 3:
        return f"[{dice.randrange(6)} x {random_type(dice, names, depth + 1)}]"
    return random_struct(dice, names, depth)


def random_struct(dice, names, depth=0):
    fields = "{" + ", ".join(random_type(dice, names, depth + 1) for _ in range(dice.randrange(5))) + "}"
    return f"<{fields}>" if dice.random() < 0.3 else fields


def compare(definitions, spellings):
    text = definitions + "".join(f"@v{n} = external addrspace(3) global {one}\n" for n, one in enumerate(spellings))
    layout, ours = binding.create_target_data(types.DATA_LAYOUT), Module(text).variables
    # The text is valid by construction, so LLVM will not end this process.
    module = binding.parse_assembly(text)
    for spelling, variable in zip(spellings, module.global_variables, strict=True):
        theirs, type = variable.global_value_type, ours[variable.name].tail.type
        assert (type.size, type.align) == (layout.get_abi_size(theirs), layout.get_abi_alignment(theirs)), spelling
        if theirs.is_struct:
            offsets = [layout.get_element_offset(theirs, index) for index in range(len(list(theirs.elements)))]
            assert list(type.offsets) == offsets, spelling


def test_every_scalar_and_short_vector():
    compare("", SCALARS + [f"<{count} x {scalar}>" for count in range(1, 18) for scalar in SCALARS])


@pytest.mark.parametrize("seed", range(10))
def test_random_types(seed):
    dice, names, definitions = Random(seed), [], []
    for number in range(5):
        definitions.append(f'%"type {number}" = type {random_struct(dice, names, 2)}\n')
        names.append(f'%"type {number}"')
    compare("".join(reversed(definitions)), [random_type(dice, names) for _ in range(200)])


def test_named_barriers():
    barrier = 'target("amdgcn.named.barrier", 0)'
    compare("", [barrier, f"[3 x {barrier}]", f"{{ {barrier}, {barrier} }}"])


def test_the_data_layout_is_the_targets():
    command = [tool("opt-22"), "-S", "-mtriple=amdgcn-amd-amdhsa"]
    printed = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    assert f'target datalayout = "{types.DATA_LAYOUT}"' in printed
