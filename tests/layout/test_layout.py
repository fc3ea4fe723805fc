"""Layouts of generated modules, and beside LLVM's own. Single cases are in tests/ir/layout."""

import re
import subprocess
from itertools import combinations
from random import Random

import pytest

from ldslower import LowerError, lower
from tests.harness import Program
from tests.support import calls, function, kernel, kernel_plan, lds, lowered, module, touch
from tests.tools import tool

STRATEGIES = ["auto", "table", "module"]


def lowered_by_llvm(text):
    command = [tool("opt-22"), "-S", "-passes=amdgpu-lower-module-lds"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def random_call_graph(random, kernels=12, functions=30, variables=24):
    text = "".join(lds(f"v{index}", random.randint(1, 200), 2 ** random.randint(0, 4)) for index in range(variables))
    for index in range(functions + kernels):
        body = touch(*(f"v{random.randrange(variables)}" for _ in range(random.randint(0, 2))))
        body += calls(
            *(f"f{random.randrange(min(index, functions))}" for _ in range(random.randint(0, 2) if index else 0))
        )
        text += function(f"f{index}", body) if index < functions else kernel(f"k{index}", body)
    return module(text)


def frames_in(text):
    groups = dict(re.findall(r'attributes (#\d+) = .*"amdgpu-lds-size"="(\d+)', text))
    return {
        name: int(groups.get(group, 0)) for name, group in re.findall(r"amdgpu_kernel void @(\w+)\(\) (#\d+)", text)
    }


def test_random_call_graphs_need_few_lookups_and_table_frames_are_no_larger_than_llvms():
    ours = theirs = 0
    for seed in range(25):
        text = random_call_graph(Random(seed))
        llvm = lowered_by_llvm(text)
        theirs += len(re.findall(r"getelementptr .*@llvm.amdgcn.lds.offset.table", llvm))
        ours += lowered(text, verify="none").text.count("ptr addrspace(4) @ldslower.table")
        tightest = frames_in(lowered(text, strategy="table", verify="none").text)
        assert tightest and tightest.keys() == frames_in(llvm).keys()
        assert all(tightest[name] <= size for name, size in frames_in(llvm).items())
    assert theirs > 100
    assert ours <= theirs / 10


@pytest.mark.parametrize("first", ["llvm", *STRATEGIES])
def test_a_lowered_module_that_gains_a_kernel_and_a_variable_is_completed(first):
    names = ["a", "b", "c"]
    text = "@dynamic = external addrspace(3) global [0 x i8], align 8\n" + "".join(lds(name, 12) for name in names)
    for value, name in enumerate([*names, "dynamic"], 1):
        text += function(f"set_{name}", f"store i32 {value}, ptr addrspace(3) @{name}", "")
        text += f"define i32 @get_{name}() #0 {{\n %v = load i32, ptr addrspace(3) @{name}\n ret i32 %v\n}}\n"
    for index, pair in enumerate(combinations(names, 2)):
        text += kernel(f"old{index}", calls("set_dynamic", *(f"set_{name}" for name in pair)))
    once = (
        lowered_by_llvm(module(text, items=1))
        if first == "llvm"
        else lowered(module(text, items=1), strategy=first).text
    )
    assert lower(once).text == once
    body = calls(*(f"set_{name}" for name in [*names, "dynamic"])) + "store i32 9, ptr addrspace(3) @fresh\n"
    for index, name in enumerate([*names, "dynamic"]):
        body += (
            f"%v{index} = call i32 @get_{name}()\n %p{index} = getelementptr i32, ptr addrspace(1) %out, i32 {index}\n"
        )
        body += f"store i32 %v{index}, ptr addrspace(1) %p{index}\n"
    gained = f'define amdgpu_kernel void @k(ptr addrspace(1) %out) "target-cpu"="gfx90a" {{\n{body} ret void\n}}\n'
    twice = lowered(once + lds("fresh", 40) + gained)
    (output,) = Program(twice.text, lowered=True).run("k", [bytes(16)], group=(1, 1, 1), dynamic_lds=8)
    assert list(output[::4]) == [1, 2, 3, 4]


def barriers(count):
    text = "declare void @llvm.amdgcn.s.barrier.join(ptr addrspace(3))\n"
    text += "".join(
        f'@b{n} = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison\n' for n in range(count)
    )
    body = "".join(f"call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @b{n})\n" for n in range(count))
    return module(text + kernel("k", body), "gfx1250")


def test_named_barriers_take_the_sixteen_ids_and_no_more():
    addresses = {found.address for found in kernel_plan(lowered(barriers(16))).placements}
    assert addresses == {0x802000 + 16 * number for number in range(1, 17)}
    with pytest.raises(LowerError, match="none of the 16 ids"):
        lower(barriers(17))
