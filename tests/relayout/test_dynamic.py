"""Forced swizzles of dynamic LDS and of LDS arguments keep results and bounds, whatever sizes a launch gives."""

from random import Random

import pytest

from ldslower import Options, lower
from ldslower.analysis.remaps import Swizzle
from ldslower.driver.steps import Input
from ldslower.relayout import rewrite
from ldslower.relayout.sight import ObstacleError
from tests.emulator import compile_modules
from tests.harness import Fault, Program
from tests.properties import optimised

ITEMS = 64
LDS = "ptr addrspace(3)"
OPTIONS = Options(mcpu="gfx942", verify="none", always_lower=True, dynamic_lds=8192)
SWIZZLES = Swizzle(7, 5, 4), Swizzle(4, 2, 4), Swizzle(6, 2, 16), Swizzle(8, 3, 8)
BARRIER = (
    'fence syncscope("workgroup") release\ncall void @llvm.amdgcn.s.barrier()\nfence syncscope("workgroup") acquire'
)


def loop(name, before, count, body):
    """Runs `body` for each `%NAME.i` below `count`, shared out over the group."""
    return f"""br label %{name}
{name}:
  %{name}.i = phi i32 [ %t, %{before} ], [ %{name}.next, %{name}.body ]
  %{name}.goes = icmp ult i32 %{name}.i, {count}
  br i1 %{name}.goes, label %{name}.body, label %{name}.end
{name}.body:
  {body}
  %{name}.next = add i32 %{name}.i, {ITEMS}
  br label %{name}
{name}.end:
  {BARRIER}"""


def kernel(parameters, first, second):
    """Fills `%m` bytes at `first` and `%n` at `second`, and copies them out by bytes and by words at constant offsets.

    The last reads go through a select and a callee. A static variable lies below them.
    """
    fills = (
        f"%{name}.at = getelementptr inbounds i8, {LDS} {start}, i32 %{name}.i\n"
        f"%{name}.wide = mul i32 %{name}.i, {factor}\n%{name}.mixed = udiv i32 %{name}.wide, 7\n"
        f"%{name}.byte = trunc i32 %{name}.mixed to i8\nstore i8 %{name}.byte, {LDS} %{name}.at"
        for name, start, factor in (("a", first, 13), ("b", second, 29))
    )
    words = "\n".join(
        f"%at{skip} = getelementptr inbounds i8, {LDS} %word, i32 {skip}\n"
        f"%v{skip} = load i32, {LDS} %at{skip}, align 1\n"
        f"%to{skip} = getelementptr [4 x i32], ptr addrspace(1) %words, i32 %c.i, i32 {place}\n"
        f"store i32 %v{skip}, ptr addrspace(1) %to{skip}"
        for place, skip in enumerate((0, 20, 132, 252))
    )
    row = f"%word = getelementptr inbounds [256 x i8], {LDS} {first}, i32 %c.i\n{words}"
    either = f"""%is_first = icmp ult i32 %d.i, %m
  %rest = sub i32 %d.i, %m
  %in_first = getelementptr i8, {LDS} {first}, i32 %d.i
  %in_second = getelementptr i8, {LDS} {second}, i32 %rest
  %either = select i1 %is_first, {LDS} %in_first, {LDS} %in_second
  %byte = call i8 @read({LDS} %either)
  %kept = load volatile i8, {LDS} @below
  %sum = add i8 %byte, %kept
  %to = getelementptr i8, ptr addrspace(1) %bytes, i32 %d.i
  store i8 %sum, ptr addrspace(1) %to"""
    return f"""target triple = "amdgcn-amd-amdhsa"
@below = internal addrspace(3) global [3 x i8] poison
@one = external addrspace(3) global [0 x i8], align 4
@other = external addrspace(3) global [0 x i32], align 4
define internal i8 @read({LDS} %p) noinline {{
  %byte = load i8, {LDS} %p
  ret i8 %byte
}}
define amdgpu_kernel void @k(ptr addrspace(1) %bytes, ptr addrspace(1) %words, i32 %m, i32 %n{parameters}) #0 {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %rows = lshr i32 %m, 8
  %all = add i32 %m, %n
  %leads = icmp eq i32 %t, 0
  br i1 %leads, label %lead, label %start
lead:
  store volatile i8 5, {LDS} @below
  br label %start
start:
  {loop("a", "start", "%m", next(fills))}
  {loop("b", "a.end", "%n", next(fills))}
  {loop("c", "b.end", "%rows", row)}
  {loop("d", "c.end", "%all", either)}
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="{ITEMS},{ITEMS}" "amdgpu-no-dispatch-ptr" }}
"""


TWO_NAMES = kernel("", "@one", "@other")
TWO_ARGUMENTS = kernel(f", {LDS} nocapture %first, {LDS} nocapture %second", "%first", "%second")
NAME_AND_ARGUMENT = kernel(f", {LDS} %second", "@one", "%second")
SIZES = (1024, 1024), (4096, 128), (1021, 3), (1000, 24), (768, 5), (513, 512), (520, 248), (1, 1), (2048, 64)


def launches(text):
    """Each has the arguments after the buffers, and the bytes that it adds."""
    for m, n in SIZES:
        if text is TWO_NAMES:
            yield [m, n], m
            continue
        # Side by side in both orders, at one address, and overlapping.
        for first, second in ((0, m), (n, 0), (0, 0), (0, m // 2)):
            if text is TWO_ARGUMENTS or first == 0:
                yield [m, n, first, second] if text is TWO_ARGUMENTS else [m, n, second], max(first + m, second + n)


def swizzled(text, swizzle):
    given = Input("module", text, OPTIONS)
    return rewrite.remapped(given.analyses.module, given.summarize().machine, {"k": swizzle}, unshared={"k"}).text


def check_on_the_cpu(text, swizzle):
    before, relaid = Program(text), lower(swizzled(text, swizzle), OPTIONS).text
    programs = [Program(relaid), Program(optimised([relaid], "O2"))]
    for numbers, added in launches(text):
        launch = "k", [bytes(4224), bytes(256), *numbers], (ITEMS, 1, 1), added
        expected = before.run(*launch)
        assert all(program.run(*launch) == expected for program in programs), (numbers, added)


@pytest.mark.parametrize("swizzle", SWIZZLES)
@pytest.mark.parametrize("text", [TWO_NAMES, TWO_ARGUMENTS, NAME_AND_ARGUMENT], ids=["names", "arguments", "both"])
def test_any_size_keeps_results_and_bounds(text, swizzle):
    check_on_the_cpu(text, swizzle)


@pytest.mark.parametrize("text", [TWO_NAMES, TWO_ARGUMENTS], ids=["names", "arguments"])
def test_any_size_keeps_results_and_bounds_as_machine_code(text):
    before, after = (
        compile_modules([lower(one, OPTIONS).text], "gfx942") for one in (text, swizzled(text, SWIZZLES[0]))
    )
    for numbers, added in Random(0).sample(list(launches(text)), 8):
        launch = "k", [bytes(4224), bytes(256), *numbers], (ITEMS,), (1,), added
        assert after.run(*launch).contents == before.run(*launch).contents, (numbers, added)


@pytest.mark.parametrize("text", [TWO_NAMES, TWO_ARGUMENTS], ids=["names", "arguments"])
def test_a_swizzle_that_ignores_the_launch_is_caught(text, monkeypatch):
    real = rewrite.emit_mask

    def whole(owner, swizzle):
        return owner.at_entry().binary("or", real(owner, swizzle), swizzle.changed)

    monkeypatch.setattr(rewrite, "emit_mask", whole)
    with pytest.raises((Fault, AssertionError)):
        check_on_the_cpu(text, SWIZZLES[0])


@pytest.mark.parametrize(
    ("line", "rest", "reason"),
    [
        ("call void @unseen()", "declare void @unseen()", "out of sight"),
        ("call void @f()", f"define internal void @f() {{\nstore i8 0, {LDS} @other\nret void\n}}", "named by @f"),
        (f"%p = load {LDS}, ptr addrspace(1) @table", f"@table = addrspace(1) constant {LDS} @one", "named by @table"),
        (f"%p = load {LDS}, ptr addrspace(1) %words\nstore i8 0, {LDS} %p", "", "loaded pointer"),
        ('call void asm "ds_write_b32 $0, $0", "v"(i32 %t)', "", "assembly"),
        ("%end = call i32 @llvm.amdgcn.groupstaticsize()", "", "groupstaticsize"),
        ("%p = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()", "", "kernarg"),
        (f"%is = icmp eq i32 %m, 0\n%p = select i1 %is, {LDS} @one, {LDS} @below", "", "static variable @below"),
        (f"store {LDS} %second, ptr addrspace(1) %words", "", "stored"),
        ("", "define void @f(ptr %to) {\nstore ptr @k, ptr %to\nret void\n}", "called as a function"),
    ],
)
def test_another_way_to_the_bytes_keeps_their_layout(line, rest, reason):
    text = NAME_AND_ARGUMENT.replace("  %rows =", f"{line}\n  %rows =") + rest
    with pytest.raises(ObstacleError) as raised:
        swizzled(text, SWIZZLES[0])
    assert reason in str(raised.value.reason)
