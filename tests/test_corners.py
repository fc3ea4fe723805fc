"""Valid modules of kinds that the generator does not make."""

import re

import pytest

from ldslower import LowerError, Options, lower
from ldslower.ir.llvm import Llvm
from tests.harness import Program
from tests.support import BARRIER, kernel_plan, lds, lowered, module, touch

LDS = "ptr addrspace(3)"
PRIVATE = "ptr addrspace(5)"
PARAMETERS = "ptr addrspace(1) %out, i32 %i"


def kernel(body, name="k", attributes=""):
    return f"define amdgpu_kernel void @{name}({PARAMETERS}) {attributes} #0 {{\n{body}\n  ret void\n}}\n"


def routine(body, prefix="", first="", attributes=""):
    return f"define {prefix} void @f({first}{PARAMETERS}) {attributes} #0 {{\n{body}\n  ret void\n}}\n"


def call(first=""):
    return f"call void @f({first}{PARAMETERS})\n"


def output(text, name="k"):
    return Program(text).run(name, [b"\xff" * 4, 1], group=(64, 1, 1))[0]


ZEROED = "@z = internal addrspace(3) global [300 x i32] zeroinitializer\n"
READ_ZERO = f"%zero = load i32, {LDS} @z\n store i32 %zero, ptr addrspace(1) %out\n"


@pytest.mark.parametrize("strategy", ["auto", "table", "module", "kernel"])
@pytest.mark.parametrize("prefix", ["", "internal"])
@pytest.mark.parametrize("earlier", ["", kernel(call(), "old"), kernel(READ_ZERO, "old")], ids=["none", "call", "own"])
def test_a_kernel_added_later_clears_a_zeroed_variable(strategy, prefix, earlier):
    text = module(ZEROED + routine(READ_ZERO, prefix) + earlier, items=64)
    first = lowered(text, zero_init=True, strategy=strategy, verify="none").text
    second = lowered(first + kernel(call()), strategy=strategy, verify="ir").text
    assert output(second) == bytes(4)
    assert len(re.findall(r"call void @ldslower\.clear", second)) == 1 + bool(earlier)


def test_a_common_variable_is_cleared():
    text = module(ZEROED.replace("internal", "common") + routine(READ_ZERO) + kernel(call()), items=64)
    assert output(lowered(text, zero_init=True).text) == bytes(4)


def alloca(name, type="{ [8 x i32] }", align=4):
    return f"%{name} = alloca {type}, align {align}, addrspace(5)\n"


def use(name):
    return f"""%{name}.at = getelementptr inbounds i32, {PRIVATE} %{name}, i32 %i
      store i32 %i, {PRIVATE} %{name}.at
      %{name}.first = load i32, {PRIVATE} %{name}
      store volatile i32 %{name}.first, ptr addrspace(1) %out
    """


def figures(text):
    return Llvm("amdgcn-amd-amdhsa", "gfx950", "", None).compile(text).kernels["k"]


@pytest.mark.parametrize("claim", [", align 16", ""])
def test_an_access_to_either_of_two_allocas_claims_the_lower_alignment(claim):
    body = f"""{alloca("a", "{ [2 x i64] }", 16)} {alloca("b", "{ [4 x i32] }", 16)} {alloca("c", "{ [2 x i64] }", 16)}
      %fa = addrspacecast {PRIVATE} %a to ptr
      %fb = addrspacecast {PRIVATE} %b to ptr
      %fc = addrspacecast {PRIVATE} %c to ptr
      %odd = trunc i32 %i to i1
      %ab = select i1 %odd, ptr %fa, ptr %fb
      %abc = select i1 %odd, ptr %ab, ptr %fc
      store <4 x i32> zeroinitializer, ptr %abc{claim}
    """
    assert "ptr %abc, align 4\n" in lowered(module(kernel(body), "gfx950")).text


def is_null(words):
    return f"""{alloca("a", f"{{ [{words} x i32] }}")} {use("a")}
      %null = icmp eq {PRIVATE} %a, null
      %flag = zext i1 %null to i32
      store i32 %flag, ptr addrspace(1) %out
    """


@pytest.mark.parametrize("words", [2, 8], ids=["with room", "filling the budget"])
@pytest.mark.parametrize("in_callee", [False, True])
def test_no_promoted_alloca_is_null(words, in_callee):
    text = routine(is_null(words), "internal") + kernel(call()) if in_callee else kernel(is_null(words))
    result = lowered(module(text, items=64))
    slices = [one for one in kernel_plan(result).placements if one.name == "%a"]
    assert all(one.address for one in slices)
    assert slices or words == 8


def test_a_promoted_alloca_is_not_null_in_a_kernel_added_later():
    first = lowered(module(routine(is_null(2), "internal") + kernel(call(), "old"), items=64), strategy="table").text
    assert Program(lowered(first + kernel(call())).text).run("k", [b"\xff" * 4, 1], group=(1, 1, 1))[0] == bytes(4)


def test_a_second_run_leaves_the_copy_of_an_exported_function_alone():
    callee = routine(alloca("own") + use("own") + use("p"), first=f"{PRIVATE} %p, ")
    assert "@f.lds(" in lowered(module(callee + kernel(alloca("a") + call(f"{PRIVATE} %a, ")), "gfx950")).text


RESULT = f"{PRIVATE} sret({{ [8 x i32] }}) %a, "


@pytest.mark.parametrize(
    "text",
    [
        routine(alloca("a") + use("a"), "linkonce_odr", attributes="alwaysinline") + kernel(call()),
        routine(use("a"), "internal", RESULT, "alwaysinline") + kernel(alloca("a") + call(RESULT)),
    ],
    ids=["exported", "sret"],
)
def test_llc_still_promotes_what_it_inlines(text):
    assert figures(lowered(module(text, "gfx950")).text).scratch == 0


def test_llc_does_not_promote_past_the_limit():
    result = lowered(module(kernel(alloca("a") + use("a")), "gfx950"), promote=False, max_lds=256)
    assert figures(result.text).lds <= 256


def write(name):
    return f"%{name}.to = getelementptr i32, {LDS} @{name}, i32 %t\n store i32 %t, {LDS} %{name}.to\n"


def read(name):
    return f"%{name}.v = load i32, {LDS} @{name}\n store i32 %{name}.v, ptr addrspace(1) %out\n"


ARRAYS = lds("a", 30_000) + lds("b", 30_000)
ITEM = "%t = call i32 @llvm.amdgcn.workitem.id.x()\n"


def test_no_barrier_goes_into_a_kernel_with_convergence_tokens():
    barrier = BARRIER.replace("barrier()", 'barrier() [ "convergencectrl"(token %token) ]')
    body = "%token = call token @llvm.experimental.convergence.entry()\n" + ITEM
    body += "".join(write(name) + barrier + read(name) for name in "ab")
    declaration = "declare token @llvm.experimental.convergence.entry()\n"
    assert not kernel_plan(lowered(module(ARRAYS + declaration + kernel(body, "k", "convergent")))).inserted_barriers


def test_a_store_that_waits_for_a_flag_does_not_end_the_old_value():
    """Work-item 0 stores in its turn only after work-item 64 has read what it stored on the trip before."""
    body = f"""{ITEM} br label %trip
    trip:
      %count = phi i32 [ 0, %0 ], [ %next, %store ]
      %next = add i32 %count, 1
      %needed = select i1 %waits, i32 %next, i32 0
      br label %spin
    spin:
      %seen = load atomic i32, {LDS} @flag syncscope("workgroup") acquire, align 4
      %free = icmp uge i32 %seen, %needed
      br i1 %free, label %store, label %spin
    store:
      {write("a")} {read("a")}
      %gives = select i1 %reads, i32 %next, i32 0
      atomicrmw umax {LDS} @flag, i32 %gives syncscope("workgroup") release
      {BARRIER} {write("b")} {BARRIER} {read("b")} {BARRIER}
      %more = icmp ult i32 %next, %i
      br i1 %more, label %trip, label %done
    done:
    """.replace(ITEM, ITEM + "%waits = icmp eq i32 %t, 0\n %reads = icmp eq i32 %t, 64\n")
    assert kernel_plan(lowered(module(ARRAYS + lds("flag", 4) + kernel(body)))).size >= 60_000


@pytest.mark.parametrize("prefix", ["internal", "linkonce_odr"])
@pytest.mark.parametrize("own", ["[4 x i32]", "{ [8 x i32] }", "{ [800 x i32] }"])
def test_a_second_run_decides_alike_for_the_copy_of_an_inlined_function(prefix, own):
    body = alloca("own", own) + use("own") + use("p") + touch("v")
    callee = routine(body, prefix, f"{PRIVATE} %p, ", "alwaysinline")
    result = lowered(module(lds("v", 64) + callee + kernel(alloca("a") + call(f"{PRIVATE} %a, ")), "gfx950"))
    assert "(ptr addrspace(3) %p" in result.text


def test_the_copy_of_a_callee_has_no_use_list_orders():
    callee = routine(use("p"), "", f"{PRIVATE} %p, ")
    callee = callee.replace("ret void", f"ret void\n uselistorder {PRIVATE} %p, {{ 1, 0 }}")
    assert "@f.lds(" in lowered(module(callee + kernel(alloca("a") + call(f"{PRIVATE} %a, ")), "gfx950")).text


def test_zero_init_refuses_a_kernel_with_convergence_tokens():
    text = lds("a", 8).replace("poison", "zeroinitializer") + "declare token @llvm.experimental.convergence.entry()\n"
    text += kernel("%entry = call token @llvm.experimental.convergence.entry()\n" + touch("a"))
    with pytest.raises(LowerError, match="@k uses convergence control tokens"):
        lower(module(text), Options(zero_init=True, verify="none"))
