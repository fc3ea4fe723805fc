"""Reach, pins, packing, addressing and dynamic LDS, on small hand-written modules."""

import re
import subprocess
from itertools import combinations
from random import Random

import pytest

from ldslower import LowerError, Options, lower
from tests.harness import Program
from tests.support import calls, function, kernel, kernel_plan, lds, lowered, module, placement, touch
from tests.tools import tool

STRATEGIES = ["auto", "table", "module"]


def lowered_by_llvm(text):
    command = [tool("opt-22"), "-S", "-passes=amdgpu-lower-module-lds"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_kernel_holds_what_it_reaches_through_recursion_and_aliases(strategy):
    text = lds("deep", 64) + lds("elsewhere", 4096) + "@other_name = internal alias void (), ptr @even\n"
    text += function("even", calls("odd")) + function("odd", calls("even") + touch("deep"))
    text += kernel("k", calls("other_name")) + kernel("other", touch("elsewhere"))
    assert kernel_plan(lowered(module(text), strategy=strategy, verify="ir")).size == 64


def test_callees_metadata_narrows_an_indirect_call():
    text = lds("a", 100) + lds("b", 1000) + function("uses_a", touch("a")) + function("uses_b", touch("b"))
    text += "@table = addrspace(1) global [2 x ptr] [ptr @uses_a, ptr @uses_b]\n"
    text += kernel("k", "%f = load volatile ptr, ptr addrspace(1) @table\n call void %f(), !callees !{ptr @uses_a}")
    assert kernel_plan(lowered(module(text))).size == 100
    assert kernel_plan(lowered(module(text.replace(", !callees !{ptr @uses_a}", "")))).size >= 1100


def test_a_mention_in_debug_information_takes_no_bytes():
    text = lds("a", 64) + lds("b", 64) + "declare void @llvm.dbg.value(metadata, metadata, metadata)\n"
    note = "call void @llvm.dbg.value(metadata ptr addrspace(3) @b, metadata !{}, metadata !DIExpression())\n"
    assert kernel_plan(lower(module(text + kernel("k", touch("a") + note)), Options(verify="none"))).size == 64


def test_free_variables_fill_the_hole_below_a_pin():
    pin = lds("pin", 32, at=256)
    result = lowered(module(pin + lds("low", 200) + lds("high", 100) + kernel("k", touch("pin", "low", "high"))))
    assert pin in result.text
    assert placement(result, "low").address == 0
    assert placement(result, "high").address == 288
    assert placement(result, "low").holder != placement(result, "high").holder


def test_bytes_that_a_kernel_claims_without_a_variable_are_kept():
    text = module(lds("a", 16) + kernel("k", touch("a"))).replace('{ "target', '{ "amdgpu-lds-size"="128" "target')
    assert placement(lowered(text), "a").address == 128


def test_colliding_pins_are_named_with_their_kernel():
    pins = lds("a", 32, at=0) + lds("b", 32, at=16)
    with pytest.raises(LowerError, match=r"@a and @b .* kernel @k"):
        lower(module(pins + function("f", touch("b")) + kernel("k", touch("a") + calls("f"))))
    assert kernel_plan(lowered(module(pins + kernel("j", touch("a")) + kernel("k", touch("b"))))).size == 48


def test_a_misaligned_pin_is_named_with_its_kernel():
    with pytest.raises(LowerError, match=r"@a is pinned at address 4.*alignment of 16.*@k"):
        lower(module(lds("a", 32, align=16, at=4) + kernel("k", touch("a"))))


def test_a_kernel_over_the_limit_is_explained():
    text = lds("big", 60000) + lds("more", 9000) + function("inner", touch("big")) + function("outer", calls("inner"))
    with pytest.raises(LowerError) as caught:
        lower(module(text + kernel("k", touch("more") + calls("outer"))))
    assert re.search(r"@k needs 69000 .* 65536.*\n *60000 .*@big, by k -> outer -> inner\n.*@more", str(caught.value))
    with pytest.raises(LowerError, match="--max-lds is 50"):
        lower(module(lds("a", 64) + kernel("k", touch("a"))), Options(max_lds=50))
    with pytest.raises(LowerError, match="needs 1099511627776 bytes"):
        lower(module(lds("a", 1 << 40) + kernel("k", touch("a"))))


def test_super_alignment_raises_the_accesses():
    access = "%p = getelementptr i8, ptr addrspace(3) @b, i32 8\n store volatile i64 0, ptr addrspace(3) %p, align 1"
    text = module(lds("a", 33, align=1) + lds("b", 17, align=1) + kernel("k", touch("a") + access))
    result = lowered(text)
    assert placement(result, "b").address % 16 == 0
    assert "ptr addrspace(3) %p, align 8" in result.text
    assert kernel_plan(lowered(text, super_align=False)).size == 50


@pytest.mark.parametrize("room", [65536, 8192], ids=["limit", "occupancy"])
def test_super_alignment_gives_way(room):
    text = lds("a", room - 34, align=1) + lds("b", 17, align=1) + lds("c", 17, align=1)
    assert kernel_plan(lowered(module(text + kernel("k", touch("a", "b", "c"))))).size == room


def test_anonymous_kernels_and_variables():
    result = lowered(module(lds("0", 24) + kernel("1", touch("0")) + kernel("2", touch("0"))))
    assert [found.size for found in result.plan.kernels] == [24, 24]


def test_used_lists_lose_the_moved_variables_and_keep_the_rest():
    entries = "ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspacecast (ptr addrspace(1) @g to ptr)"
    used = "@g = addrspace(1) global i32 0\n"
    used += f'@llvm.used = appending global [2 x ptr] [{entries}], section "llvm.metadata"\n'
    text = lowered(module(lds("a", 8) + used + kernel("k", touch("a")))).text
    assert "@a" not in text
    assert re.search(r"@llvm.used = appending global \[1 x ptr\].*@g", text)


def test_the_optimiser_keeps_addresses_and_alignments():
    store = "store volatile <4 x i32> zeroinitializer, ptr addrspace(3) @b, align 4"
    text = lds("pin", 4, at=0) + lds("b", 16) + kernel("k", touch("pin") + store)
    output = lowered(module(text), strategy="table").text
    optimised = subprocess.run([tool("opt-22"), "-O2", "-S"], input=output, capture_output=True, text=True, check=True)
    assert re.search(r"kernel.k.lds = .*align 4, !absolute_symbol", optimised.stdout)


def shared_by_two(first_size, second_size):
    text = (
        lds("shared", 64) + lds("p", first_size, at=0) + lds("q", second_size, at=64) + function("f", touch("shared"))
    )
    return module(text + kernel("j", touch("p") + calls("f")) + kernel("k", touch("q") + calls("f")))


def test_a_shared_variable_is_fixed_where_budgets_allow():
    result = lowered(shared_by_two(64, 64))
    assert placement(result, "shared", "j") == placement(result, "shared", "k")
    assert (placement(result, "shared").addressing, result.plan.lookups) == ("fixed", 0)


def test_a_shared_variable_is_looked_up_where_they_do_not():
    result = lowered(shared_by_two(8128, 8128))
    assert [found.size for found in result.plan.kernels] == [8192, 8192]
    assert (placement(result, "shared").addressing, result.plan.lookups) == ("table", 1)


def test_the_kernel_strategy_names_what_it_cannot_lower():
    with pytest.raises(LowerError, match=r"@shared: kernels @j and @k"):
        lower(shared_by_two(64, 64), Options(strategy="kernel"))


@pytest.mark.parametrize("strategy", ["table", "module"])
def test_global_isel_does_not_trap(strategy):
    text = lds("a", 64) + lds("b", 32) + function("f", touch("a", "b"), "") + kernel("k", calls("f") + touch("a"))
    command = [tool("llc-22"), "-global-isel"]
    done = subprocess.run(command, input=lowered(module(text), strategy=strategy).text, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "s_trap" not in done.stdout


def test_constants_made_of_a_looked_up_variable_are_computed():
    body = """
      store <2 x ptr addrspace(3)> <ptr addrspace(3) @a, ptr addrspace(3) @b>, ptr addrspace(1) null
      store { i32, ptr } { i32 ptrtoint (ptr addrspace(3) @a to i32), ptr addrspacecast (ptr addrspace(3)
          getelementptr (i8, ptr addrspace(3) @b, i32 4) to ptr) }, ptr addrspace(1) null
      switch i32 0, label %end [ i32 1, label %end ]
    end:
      %p = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @a, i32 8), %0 ],
                                [ getelementptr(i8,ptr addrspace(3) @a,i32 8), %0 ]
      store volatile i8 0, ptr addrspace(3) %p"""
    result = lowered(
        module(lds("a", 16) + lds("b", 16) + function("f", body) + kernel("k", calls("f"))), strategy="table"
    )
    assert not re.search(r"@[ab]\b", result.text)


def test_attributes_are_dropped_from_call_sites_and_all_callers():
    claim = '"amdgpu-no-lds-kernel-id" memory(argmem: readwrite)'
    text = lds("a", 16) + function("f", touch("a")).replace("#0", f"#0 {claim}")
    text += (
        function("g", f"call void @f() {claim}") + kernel("k", "call void @g() #1") + f"attributes #1 = {{ {claim} }}\n"
    )
    text += kernel("unrelated", "").replace("#0", "#0 #1")
    output = lowered(module(text), strategy="table").text
    assert "define amdgpu_kernel void @unrelated() #0 #1 {" in output
    assert output.count("#1") == 2
    assert output.count("amdgpu-no-lds-kernel-id") == 1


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


def test_a_variable_that_was_packed_is_the_same_one_in_code_linked_later():
    first = lds("state", 4, linkage="") + "declare void @later()\n"
    first += """define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
      store i32 1, ptr addrspace(3) @state
      call void @later()
      %v = load i32, ptr addrspace(3) @state
      store i32 %v, ptr addrspace(1) %out
      ret void
    }"""
    result = lowered(module(first, items=1))
    assert any("@later" in note and "not counted" in note for note in result.notes)
    later = "@state = external addrspace(3) global [4 x i8]\n" + function(
        "later", "store i32 7, ptr addrspace(3) @state", ""
    )
    linked = lowered(result.text.replace("declare void @later()\n", later))
    assert Program(linked.text, lowered=True).run("k", [bytes(4)], group=(1, 1, 1))[0][0] == 7


def test_a_variable_that_no_kernel_reaches_is_left():
    spare = [lds("spare", 64), function("f", touch("spare"), "")]
    output = lowered(module("".join(spare) + lds("a", 8) + kernel("k", touch("a")))).text
    assert all(piece in output for piece in spare)


def test_llc_does_not_abort_on_a_variable_that_only_its_own_call_graph_reaches():
    text = lds("a", 8) + lds("spare", 64) + function("f", touch("a")) + function("g", touch("spare"))
    text += "@slot = addrspace(1) global ptr @g\n" + kernel("k", "%p = select i1 true, ptr @f, ptr @f\n call void %p()")
    assert kernel_plan(lowered(module(text))).size == 8


def test_the_frame_size_is_right_in_a_callee():
    text = "declare i32 @llvm.amdgcn.groupstaticsize()\n" + lds("a", 20) + lds("b", 300)
    text += "define internal i32 @size() #0 {\n %1 = call i32 @llvm.amdgcn.groupstaticsize()\n ret i32 %1\n}\n"
    for name in "ab":
        body = f"{touch(name)} %n = call i32 @size()\n store i32 %n, ptr addrspace(1) %out\n ret void"
        text += f"define amdgpu_kernel void @k{name}(ptr addrspace(1) %out) #0 {{\n{body}\n}}\n"
    program = Program(lowered(module(text, items=1)).text, lowered=True)
    sizes = [int.from_bytes(program.run(f"k{name}", [bytes(4)], group=(1, 1, 1))[0], "little") for name in "ab"]
    assert sizes == [20, 300]


def test_the_dynamic_marker_reuses_a_global_or_makes_one():
    text = "declare ptr addrspace(3) @ldslower.dynamic_shared_memory(i32)\n@dynamic_shared_memory = global i32 0\n"
    text += "@mine = external addrspace(3) global [0 x i32], align 16\n"
    use = "%p = call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 {})\n store i8 0, ptr addrspace(3) %p"
    output = lowered(module(text + kernel("j", use.format(16)) + kernel("k", use.format(64)))).text
    assert "%p = getelementptr i8, ptr addrspace(3) @mine" in output
    assert "@dynamic_shared_memory.1 = external addrspace(3) global [0 x i8], align 64" in output
    with pytest.raises(LowerError, match="power of two"):
        lower(module(text + kernel("k", use.format(3))))


def test_dynamic_lds_counts_against_the_limit_once_its_size_is_known():
    text = module("@d = external addrspace(3) global [0 x i8]\n" + lds("a", 1024) + kernel("k", touch("a", "d")))
    assert kernel_plan(lowered(text)).budget == 1024
    with pytest.raises(LowerError, match=r"1024 static and 65000 dynamic"):
        lower(text, Options(dynamic_lds=65000))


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


def test_sanitized_modules_and_shaders_are_left_alone():
    sanitized = module(lds("a", 8) + kernel("k", touch("a")).replace("#0", "sanitize_address #0"))
    result = lower(sanitized, Options(verify="ir"))
    assert result.text == sanitized
    assert "AddressSanitizer" in result.notes[0]
    shader = [lds("a", 8), function("shader", touch("a"), "amdgpu_cs")]
    output = lower(module("".join(shader) + kernel("k", touch("a"))).replace("amdhsa", "amdpal")).text
    assert all(piece in output for piece in shader)
