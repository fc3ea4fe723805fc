"""The harness gives right results for right kernels, and notices each kind of wrong one."""

import struct
import subprocess
from contextlib import nullcontext

import pytest

from tests import harness
from tests.harness import Program
from tests.tools import tool

BARRIER = """
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""
SIGNAL = "call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n"
WAIT = "call void @llvm.amdgcn.s.barrier.wait(i16 -1)\n"
ARRAY = "@a = internal addrspace(3) global [64 x i32] poison, align 4\n"
WRITE = "%own = getelementptr i32, ptr addrspace(3) @a, i32 %id\n store i32 %id, ptr addrspace(3) %own\n"
READ = """
  %other = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %result = load i32, ptr addrspace(3) %theirs
"""
CLEAR = "store i32 0, ptr addrspace(3) %own\n"


def kernel(body, rest="", attributes=""):
    """A module whose kernel writes each work-item's %result."""
    return f"""
    target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {attributes} {{
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      {body}
      %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %result, ptr addrspace(1) %slot
      ret void
    }}
    {rest}
    """


def pinned(name, address, kind="[4 x i32]"):
    number = 100 + ord(name)
    return f"""
    @{name} = external addrspace(3) global {kind}, align 4, !absolute_symbol !{number}
    !{number} = !{{i32 {address}, i32 {address + 1}}}
    """


def results(text, count=4, **options):
    (output,) = Program(text).run_in_all_orders("k", [bytes(4 * count)], (count, 1, 1), **options)
    return list(struct.unpack(f"{count}i", output))


@pytest.mark.parametrize("barrier", [BARRIER, SIGNAL + WAIT, "call void @llvm.amdgcn.wave.barrier()"])
def test_a_barrier_orders_an_exchange(barrier):
    assert results(kernel(WRITE + barrier + READ, ARRAY)) == [1, 0, 3, 2]


@pytest.mark.parametrize(
    "body",
    [
        WRITE + READ,
        WRITE + "call void @llvm.amdgcn.sched.barrier(i32 0)" + READ,
        WRITE + SIGNAL + READ + WAIT,
        WRITE + BARRIER + READ + CLEAR,
        WRITE + BARRIER + SIGNAL + READ + WAIT + CLEAR,
        READ,
        "%p = alloca i32, addrspace(5)\n %result = load i32, ptr addrspace(5) %p",
    ],
    ids=["missing", "scheduling", "before-wait", "overwritten", "after-signal", "lds-garbage", "scratch-garbage"],
)
def test_races_and_uninitialised_reads_are_noticed(body):
    with pytest.raises(harness.Race):
        results(kernel(body, ARRAY))


@pytest.mark.parametrize(("address", "expected"), [(16, [1, 0, 3, 2]), (4, [9, 0, 3, 2])])
def test_an_overlap_changes_the_result(address, expected):
    body = WRITE + BARRIER + "store i32 9, ptr addrspace(3) @b" + BARRIER + READ
    assert results(kernel(body, pinned("a", 0) + pinned("b", address), '"amdgpu-lds-size"="32"')) == expected


def test_the_frame_ends_after_dynamic_lds():
    text = kernel(WRITE + BARRIER + READ, pinned("a", 0), '"amdgpu-lds-size"="12"')
    assert results(text, dynamic_lds=4) == [1, 0, 3, 2]
    with pytest.raises(harness.OutOfFrame, match="work-item 3 of @k accesses 4 bytes at 12 in LDS, which has 15"):
        results(text, dynamic_lds=3)


@pytest.mark.parametrize(
    ("fault", "body"),
    [
        (harness.Misaligned, "load i32, ptr addrspace(3) @a, align 8"),
        (harness.OutOfFrame, "load i64, ptr addrspacecast (ptr addrspace(3) @a to ptr), align 4"),
        (harness.OutOfFrame, "call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 0, i32 5, i1 false)"),
        (harness.OutOfFrame, "atomicrmw add ptr addrspace(3) inttoptr (i32 -4 to ptr addrspace(3)), i32 1 monotonic"),
        (harness.OutOfBounds, "load [5 x i32], ptr addrspace(1) %out"),
        (harness.Trap, "call void @llvm.trap()"),
        (harness.MissingInput, "call i32 @llvm.amdgcn.lds.kernel.id()"),
        (harness.MissingInput, "call void @reads_y()"),
        (harness.MissingInput, "call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()"),
        (harness.Unsupported, "call void @elsewhere()"),
        (harness.Unsupported, "call i64 @llvm.amdgcn.s.getpc()"),
        (harness.Hang, "br label %again\n again: br i1 true, label %again, label %end\n end:"),
        (harness.Crash, "store i32 0, ptr inttoptr (i64 8 to ptr)"),
        (harness.Crash, "call void @recurses()"),
        (harness.Crash, "%q = udiv i32 1, %id\n store i32 %q, ptr addrspace(1) %out"),
    ],
)
def test_faults_become_exceptions(fault, body):
    rest = """
    declare void @elsewhere()
    define void @recurses() { call void @recurses() ret void }
    define void @reads_y() { call i32 @llvm.amdgcn.workitem.id.y() ret void }
    """
    attributes = '"amdgpu-lds-size"="8" "amdgpu-no-workitem-id-y" "amdgpu-no-dispatch-ptr"'
    with pytest.raises(fault):
        results(kernel(body + "\n %result = add i32 0, 0", rest + pinned("a", 4, "i32"), attributes), loop_limit=1000)


@pytest.mark.parametrize(("callee", "expected"), [(False, 32 + 32), (True, 0)])
def test_lowered_code_knows_its_frame_only_in_the_kernel(callee, expected):
    code = """
      %size = call i32 @llvm.amdgcn.groupstaticsize()
      %result = add i32 %size, ptrtoint (ptr addrspace(3) @dynamic to i32)
    """
    rest = f"@dynamic = external addrspace(3) global [0 x i8], align 16\n define i32 @f() {{ {code} ret i32 %result }}"
    body = "%result = call i32 @f()" if callee else code
    assert results(kernel(body, rest, '"amdgpu-lds-size"="20"'), 1) == [expected]


def test_input_has_markers_initializers_and_one_dynamic_base():
    body = """
      %base = call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 16)
      call void @ldslower.lifetime.start(ptr addrspace(3) @"zero, [quoted")
      store i32 5, ptr addrspace(3) %base, align 16
      %five = load i32, ptr addrspace(3) @dynamic
      %zero = load i32, ptr addrspace(3) @alias
      %result = add i32 %five, %zero
    """
    rest = """
    @dynamic = internal addrspace(3) global [0 x i8] undef
    @"zero, [quoted" = addrspace(3) global [2 x i32] zeroinitializer
    @alias = alias i32, getelementptr (i32, ptr addrspace(3) @"zero, [quoted", i32 1)
    declare ptr addrspace(3) @ldslower.dynamic_shared_memory(i32)
    declare void @ldslower.lifetime.start(ptr addrspace(3))
    """
    assert results(kernel(body, rest), 1, dynamic_lds=4) == [5]


def test_pointers_keep_their_size_and_survive_casts():
    body = """
      %pair = alloca { ptr addrspace(3), i32 }, addrspace(5)
      %flat = addrspacecast ptr addrspace(5) %pair to ptr
      %second = getelementptr i8, ptr %flat, i32 4
      store i32 10, ptr %second
      %wide = addrspacecast ptr addrspace(3) %own to ptr
      %narrow = addrspacecast ptr %wide to ptr addrspace(3)
      store ptr addrspace(3) %narrow, ptr addrspace(5) %pair
      %back = addrspacecast ptr %flat to ptr addrspace(5)
      %both = load { ptr addrspace(3), i32 }, ptr addrspace(5) %back
      %pointer = extractvalue { ptr addrspace(3), i32 } %both, 0
      %ten = extractvalue { ptr addrspace(3), i32 } %both, 1
      %value = load i32, ptr addrspace(3) %pointer
      %result = add i32 %value, %ten
    """
    assert results(kernel(WRITE + body, ARRAY)) == [10, 11, 12, 13]


@pytest.mark.parametrize(("source", "offset"), [("dispatch", 6), ("implicitarg", 14)])
def test_the_group_size_can_be_read(source, offset):
    body = f"""
      %base = call ptr addrspace(4) @llvm.amdgcn.{source}.ptr()
      %field = getelementptr i8, ptr addrspace(4) %base, i64 {offset}
      %result = load i32, ptr addrspace(4) %field, align 2
    """
    assert Program(kernel(body)).run("k", [bytes(4)], (1, 3, 5)) == [struct.pack("2H", 3, 5)]


@pytest.mark.parametrize("wave", [32, 64])
@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("mbcnt.hi(i32 -1, i32 %low)", lambda item, wave: item % wave),
        ("wavefrontsize()", lambda item, wave: wave),
        ("readfirstlane.i32(i32 %id)", lambda item, wave: item - item % wave),
        ("readlane.i32(i32 %id, i32 3)", lambda item, wave: item - item % wave + 3),
        ("ds.bpermute(i32 %address, i32 %id)", lambda item, wave: item ^ 1),
        ("ballot.i32(i1 %few)", lambda item, wave: 7 if item < wave else 0),
    ],
)
def test_lanes_meet(call, expected, wave):
    body = f"""
      %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
      %other = xor i32 %id, 1
      %address = shl i32 %other, 2
      %few = icmp ult i32 %id, 3
      %result = call i32 @llvm.amdgcn.{call}
    """
    assert results(kernel(body), 72, wave=wave) == [expected(item, wave) for item in range(72)]


def test_masked_lanes_touch_nothing_and_stores_are_logged():
    body = """
      %all = getelementptr i32, ptr addrspace(3) @a, <2 x i32> <i32 1, i32 9999>
      call void @llvm.masked.scatter.v2i32.v2p3(
        <2 x i32> <i32 3, i32 4>, <2 x ptr addrspace(3)> align 4 %all, <2 x i1> <i1 true, i1 false>)
      %pair = call <2 x i32> @llvm.masked.gather.v2i32.v2p3(
        <2 x ptr addrspace(3)> align 4 %all, <2 x i1> <i1 true, i1 false>, <2 x i32> <i32 10, i32 20>)
      %result = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %pair)
    """
    stores = []
    assert Program(kernel(body, ARRAY)).run("k", [bytes(4)], stores=stores) == [struct.pack("i", 23)]
    assert stores == [harness.Store(address=4, width=4, work_item=0)]


POLLS = {
    "atomic": "%flag = load atomic i32, ptr addrspace(1) %out acquire, align 4",
    "volatile": "%flag = load volatile i32, ptr addrspace(1) %out",
    "exchange": "%flag = atomicrmw or ptr addrspace(1) %out, i32 0 acquire",
    "copy": """
      call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) %cell, ptr addrspace(1) %out, i32 4, i1 true)
      %flag = load i32, ptr addrspace(5) %cell
    """,
    "buffer": """
      %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 4, i32 0)
      %flag = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 1)
    """,
}


@pytest.mark.parametrize("poll", POLLS)
def test_a_spin_ends_unless_a_barrier_holds_up_the_signal(poll):
    body = f"""
      %cell = alloca i32, addrspace(5)
      %waits = icmp ne i32 %id, 0
      br i1 %waits, label %spin, label %end
    spin:
      {POLLS[poll]}
      %again = icmp eq i32 %flag, 0
      br i1 %again, label %spin, label %end
    end:
      %result = add i32 %id, 7
    """
    assert results(kernel(body)) == [7, 8, 9, 10]
    with pytest.raises(harness.Hang, match="spins"):
        results(kernel(body + BARRIER))


def copying(call, on_copy="", between="", on_load=""):
    """A lowered kernel that clears each work-item's word of @a, copies 10 + id there in waves of 32, and reads it."""
    body = f"""
      %own = getelementptr i32, ptr addrspace(3) @a, i32 %id
      {CLEAR}
      %offset = shl i32 %id, 2
      %source = getelementptr i8, ptr addrspace(1) @table, i32 %offset
      %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(
        ptr addrspace(1) @table, i16 0, i64 256, i32 0)
      %first = and i32 %id, -32
      %base = getelementptr i32, ptr addrspace(3) @a, i32 %first
      call void @llvm.amdgcn.{call}{on_copy}
      {between}
      %result = load i32, ptr addrspace(3) %own{on_load}
    """
    rest = f"""{pinned("a", 0, "[64 x i32]")}
    @table = addrspace(1) constant [64 x i32] [{", ".join(f"i32 {10 + item}" for item in range(64))}]
    !0 = !{{!"domain"}}
    !1 = !{{!{{!"one", !0}}}}
    !2 = !{{!{{!"two", !0}}}}
    """
    return kernel(body, rest, '"amdgpu-lds-size"="256"')


GLOBAL_COPY = "global.load.lds(ptr addrspace(1) %source, ptr addrspace(3) %base, i32 4, i32 0, i32 0)"


@pytest.mark.parametrize(
    "call",
    [
        GLOBAL_COPY,
        "load.to.lds.p1(ptr addrspace(1) %source, ptr addrspace(3) %base, i32 1, i32 0, i32 0)",
        "raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) %base,"
        " i32 4, i32 %offset, i32 0, i32 0, i32 0)",
    ],
)
def test_each_lane_copies_to_its_own_word(call):
    assert results(copying(call), 40, wave=32) == list(range(10, 50))


@pytest.mark.parametrize(
    ("on_copy", "between", "on_load", "lands"),
    [
        ("", "", ", !alias.scope !1", False),
        ("", BARRIER, ", !alias.scope !1", True),
        (", !alias.scope !1", "", ", !alias.scope !1, !noalias !2", True),
        (", !alias.scope !1", "", ", !noalias !1", False),
        (", !alias.scope !1, !noalias !2", "", ", !alias.scope !2", False),
    ],
)
def test_a_copy_lands_only_where_llc_waits_for_it(on_copy, between, on_load, lands):
    assert results(copying(GLOBAL_COPY, on_copy, between, on_load), 2) == ([10, 11] if lands else [0, 0])


@pytest.mark.parametrize(
    ("on_store", "on_load", "is_false"),
    [
        ("!tbaa !{!2, !2, i64 0}", "!tbaa !{!3, !3, i64 0}", True),
        ("!tbaa !{!2, !2, i64 0}", "!tbaa !{!1, !1, i64 0}", False),
        ("!alias.scope !{!4}", "!noalias !{!4}", True),
        ("!alias.scope !{!4, !5}", "!noalias !{!4}", False),
    ],
)
def test_a_false_claim_is_noticed(on_store, on_load, is_false):
    body = f"""
      store i32 5, ptr addrspace(3) @a, {on_store}
      %result = load i32, ptr addrspacecast (ptr addrspace(3) @a to ptr), {on_load}
    """
    nodes = """
    !0 = !{!"root"}
    !1 = !{!"char", !0, i64 0}
    !2 = !{!"int", !1, i64 0}
    !3 = !{!"float", !1, i64 0}
    !4 = !{!"one", !0}
    !5 = !{!"two", !0}
    """
    program = Program(kernel(body, ARRAY + nodes), check_claims=True)
    with pytest.raises(harness.FalseClaim) if is_false else nullcontext():
        assert program.run("k", [bytes(4)]) == [struct.pack("i", 5)]


def test_internals_of_linked_modules_stay_apart():
    library = ARRAY + "define void @f() { store i32 9, ptr addrspace(3) @a ret void }"
    main = kernel(WRITE + BARRIER + "call void @f()" + READ, ARRAY + "declare void @f()")
    assert results([main, library]) == [1, 0, 3, 2]


@pytest.mark.parametrize("strategy", ["table", "module", "hybrid"])
def test_the_output_of_llvm_runs(strategy):
    rest = f"""{ARRAY}
    @dynamic = external addrspace(3) global [0 x i32], align 8
    define i32 @f(i32 %id) {{ store i32 0, ptr addrspace(3) @dynamic {WRITE + BARRIER + READ} ret i32 %result }}
    define amdgpu_kernel void @other() {{ call i32 @f(i32 0) ret void }}
    """
    command = [tool("opt-22"), "-S", "-passes=amdgpu-lower-module-lds", f"-amdgpu-lower-module-lds-strategy={strategy}"]
    text = subprocess.check_output(command, input=kernel("%result = call i32 @f(i32 %id)", rest), text=True)
    assert Program(text).frame("k") == 256
    assert results(text, dynamic_lds=4) == [1, 0, 3, 2]
