"""Allocas into the reserved block."""

import re
import subprocess

import pytest

from ldslower import Options, lower, lower_modules
from ldslower.ir.llvm import Llvm
from tests.harness import Program
from tests.support import BARRIER, kernel_plan, lds, lowered, module, placement, touch
from tests.tools import tool

PRIVATE = "ptr addrspace(5)"
DYNAMIC = "@dynamic = external addrspace(3) global [0 x i32], align 4\n"
MARKERS = f"declare void @llvm.lifetime.start.p5({PRIVATE})\ndeclare void @llvm.lifetime.end.p5({PRIVATE})\n"


def alloca(name, words=3):
    return f"%{name} = alloca {{ i32, [{words - 1} x i32] }}, align 4, addrspace(5)\n"


def fill(name, value="%t"):
    address = f"%{name}.at = getelementptr inbounds i32, {PRIVATE} %{name}, i32 %i\n"
    return f"{address} store i32 {value}, {PRIVATE} %{name}.at\n"


def emit(name):
    return (
        f"%{name}.v = load i32, {PRIVATE} %{name}.at\n atomicrmw add ptr addrspace(1) %mine, i32 %{name}.v monotonic\n"
    )


def use(name):
    return fill(name) + BARRIER + emit(name)


def routine(name, body, prefix="internal"):
    return (
        f"define {prefix} void @{name}(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {{\n{body}\n ret void\n}}\n"
    )


def call(name):
    return f"call void @{name}(ptr addrspace(1) %mine, i32 %t, i32 %i)\n"


def kernel(body, name="k"):
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %i) #0 {{
      %t = call i32 @llvm.amdgcn.workitem.id.x()
      %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
      {body}
      ret void
    }}
    """


def outputs(texts):
    return Program(texts).run_in_all_orders("k", [bytes(256), 1], group=(64, 1, 1), dynamic_lds=64)


def promoted(body, **options):
    """Lowers a module of 64 work-items, and holds it to the original's results."""
    text = module(body, items=64)
    result = lowered(text, **options)
    assert outputs(result.text) == outputs(text)
    return result


def reasons(result):
    return {decision.subject: decision.reason for decision in kernel_plan(result).allocas if not decision.done}


def figures(text):
    return Llvm("amdgcn-amd-amdhsa", "gfx90a").compile(text).kernels["k"]


@pytest.mark.parametrize("required", [False, True])
def test_every_work_item_of_a_three_dimensional_group_has_its_own_slice(required):
    ids = "".join(f"%{axis} = call i32 @llvm.amdgcn.workitem.id.{axis}()\n" for axis in "yz")
    index = "%y4 = mul i32 %y, 4\n %z8 = mul i32 %z, 8\n %yz = add i32 %y4, %z8\n %all = add i32 %yz, %t\n"
    body = alloca("a") + ids + index + fill("a", "%all") + BARRIER + emit("a")
    text = module(
        kernel(body) + "declare i32 @llvm.amdgcn.workitem.id.y()\ndeclare i32 @llvm.amdgcn.workitem.id.z()", items=24
    )
    text = text.replace("#0 {\n", "#0 !reqd_work_group_size !{i32 4, i32 2, i32 3} {\n") if required else text
    result = lowered(text)
    assert placement(result, "%a").addressing == "slice"
    assert ("dispatch.ptr" in result.text) != required
    before, after = (
        Program(one).run_in_all_orders("k", [bytes(16), 1], group=(4, 2, 3)) for one in (text, result.text)
    )
    assert before == after


def test_the_block_is_in_the_kernels_one_struct_and_llc_adds_nothing():
    left = "%b = alloca { i32, i32 }, addrspace(5)\n" + fill("b") + emit("b")
    result = promoted(lds("v", 16) + kernel(alloca("a") + left + touch("v") + use("a")), max_lds=1000)
    assert len(re.findall(r"addrspace\(3\) global <\{", result.text)) == 1
    assert "budget" in "".join(reasons(result).values())
    assert figures(result.text).lds == kernel_plan(result).size


def test_without_promotion_allocas_are_left_to_llc():
    result = promoted(kernel(alloca("a") + use("a")), promote=False)
    assert kernel_plan(result).size == 0
    assert figures(result.text).lds == 64 * 12


@pytest.mark.parametrize("type", ["[8 x i32]", "[2 x [4 x float]]", "[32 x i32]", "<4 x i32>"])
def test_what_llc_keeps_in_registers_stays(type):
    result = promoted(kernel(f"%a = alloca {type}, addrspace(5)\n" + use("a")))
    assert "registers" in reasons(result)["%a"]
    assert figures(result.text).scratch == 0


def test_an_escape_keeps_an_alloca_private():
    body = alloca("a") + alloca("b") + f"store {PRIVATE} %a, {PRIVATE} %b\n" + use("a")
    assert "stored to memory" in reasons(promoted(kernel(body)))["%a"]


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_callees_alloca_is_promoted_in_one_module_and_across_two(dynamic):
    start = DYNAMIC + kernel((touch("dynamic") if dynamic else "") + call("f"))
    whole = module(start + routine("f", alloca("a") + use("a")), items=64)
    result = promoted(start + routine("f", alloca("a") + use("a")), dynamic_lds=64)
    assert figures(result.text).scratch < figures(whole).scratch
    texts = {
        "a.ll": module(start + "declare hidden void @f(ptr addrspace(1), i32, i32)", items=64),
        "b.ll": module(routine("f", alloca("a") + use("a"), "hidden"), items=64),
    }
    split = lower_modules(texts, Options(dynamic_lds=64, whole_program=True))
    assert "= alloca" not in split.texts["b.ll"]
    assert outputs(list(split.texts.values())) == outputs(whole)


def test_dynamic_lds_of_unknown_size_recursion_and_unseen_callers_keep_allocas_private():
    assert "--dynamic-lds" in reasons(promoted(DYNAMIC + kernel(alloca("a") + touch("dynamic") + use("a"))))["%a"]
    exported = kernel(call("f")) + routine("f", alloca("a") + use("a"), "")
    assert "other modules" in reasons(promoted(exported))["%a"]
    assert not reasons(promoted(exported, whole_program=True))
    recursive = module(kernel(call("f")) + routine("f", alloca("a") + fill("a") + call("f") + emit("a")))
    assert "recursive" in reasons(lowered(recursive))["%a"]


def test_siblings_share_bytes_and_nested_calls_do_not():
    leaves = routine("f", alloca("a") + use("a")) + routine("g", alloca("b") + use("b"))
    outer = routine("h", alloca("c") + fill("c", "7") + call("f") + call("g") + emit("c"))
    result = promoted(leaves + outer + kernel(call("h")), strategy="table")
    assert placement(result, "%a").address == placement(result, "%b").address != placement(result, "%c").address
    assert kernel_plan(result).size == 64 * 24


def test_allocas_with_disjoint_lifetimes_share_bytes_and_lose_their_type_tags():
    def scoped(name):
        start, end = (f"call void @llvm.lifetime.{which}.p5({PRIVATE} %{name})\n" for which in ("start", "end"))
        return start + fill(name).rstrip() + ", !tbaa !0\n" + emit(name) + end

    tags = '!0 = !{!1, !1, i64 0}\n!1 = !{!"int", !2}\n!2 = !{!"root"}\n'
    result = promoted(MARKERS + tags + kernel(alloca("a") + alloca("b") + scoped("a") + scoped("b")), strategy="table")
    assert kernel_plan(result).size == 64 * 12
    assert "!tbaa" not in result.text


@pytest.mark.parametrize("pointer", ["ptr", PRIVATE])
def test_a_pointer_is_followed_into_a_callee(pointer):
    put = f"define void @put({pointer} %p, i32 %v) noinline #0 {{\n store i32 %v, {pointer} %p\n ret void\n}}\n"
    cast = f"%p = {'addrspacecast' if pointer == 'ptr' else 'bitcast'} {PRIVATE} %a.at to {pointer}\n"
    body = alloca("a") + fill("a", "0") + cast + f"call void @put({pointer} %p, i32 %t)\n" + BARRIER + emit("a")
    result = promoted(put + kernel(body))
    assert figures(result.text).scratch == 0
    assert put in result.text


def test_a_flat_pointer_that_is_cast_back_stays_private():
    casts = (
        f"%p = addrspacecast {PRIVATE} %a to ptr\n %q = addrspacecast ptr %p to {PRIVATE}\n store i32 0, {PRIVATE} %q\n"
    )
    assert "cast to" in reasons(promoted(kernel(alloca("a") + casts + use("a"))))["%a"]


def test_no_slice_is_null_where_the_code_compares_with_null():
    compare = f"%null = icmp eq {PRIVATE} %a, null\n %n = zext i1 %null to i32\n"
    assert placement(promoted(kernel(alloca("a") + compare + fill("a", "%n") + emit("a"))), "%a").address > 0


def test_the_alloca_in_a_loop_wins_when_only_one_fits():
    hot = "br label %loop\nloop:\n" + fill("hot") + "br i1 false, label %loop, label %end\nend:\n" + emit("hot")
    result = promoted(kernel(alloca("cold") + alloca("hot") + use("cold") + hot), max_lds=1000)
    assert list(reasons(result)) == ["%cold"]


def test_neighbouring_work_items_fall_in_different_banks():
    found = placement(promoted(kernel(alloca("a", 4) + use("a"))), "%a")
    assert len({(found.address + item * found.stride) // 4 % 32 for item in range(32)}) == 32
    assert placement(promoted(kernel(alloca("a", 8) + use("a"))), "%a").stride == 32, "no room in the budget"


def test_promoting_and_lowering_work_in_either_order_and_after_llvm():
    text = module(lds("v", 16) + kernel(alloca("a") + touch("v") + use("a")), items=64)
    command = [tool("opt-22"), "-S", "-passes=amdgpu-promote-alloca"]
    by_llvm = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    for first in (by_llvm, lowered(text, promote=False).text, lowered(text).text):
        second = lowered(first).text
        assert "= alloca" not in second
        assert outputs(second) == outputs(text)


def test_tuning_uses_the_lds_that_registers_leave_free():
    hungry = 'call void asm sideeffect "", "~{v255}"()\n'
    text = module(kernel(alloca("a", 22) + hungry + use("a")))
    before, tuned = figures(lower(text).text), figures(lowered(text, tune=True).text)
    assert (before.scratch > 0, tuned.scratch, tuned.occupancy) == (True, 0, before.occupancy)
    modest = module(kernel(alloca("a", 22) + use("a")))
    assert lower(modest, Options(tune=True)).text == lower(modest).text
