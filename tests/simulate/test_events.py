"""The stream of events, the ordering that follows from it, and what a launch makes exact."""

import pytest

from ldslower import Options
from ldslower.amdgpu.target import machine_for
from ldslower.analysis.module import Analyses
from ldslower.ir.module import Module
from ldslower.simulate.events import Access, Barrier, Copy, CutLoop, Fence, Unseen, Wait
from ldslower.simulate.lanes import SAMPLED
from ldslower.simulate.launch import Argument, Launch
from ldslower.simulate.ordering import Ordering
from ldslower.simulate.simulator import Simulator

KERNEL = """
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison, align 16
declare void @elsewhere(ptr addrspace(3))
define amdgpu_kernel void @k(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="128,128" {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  {}
  ret void
}}
"""
WRITE, READ = "store i32 %t, ptr addrspace(3) %own", "%x = load i32, ptr addrspace(3) @tile"
BARRIER = "call void @llvm.amdgcn.s.barrier()"
RELEASE, ACQUIRE = (f'fence syncscope("workgroup") {order}' for order in ("release", "acquire"))
ASSEMBLY = 'call void asm sideeffect "{}", "v"(ptr addrspace(3) %own)'
CALL = "call void @elsewhere(ptr addrspace(3) @tile)"


def simulated(*lines, launch=None):
    module = Module(KERNEL.format("\n".join(lines)))
    simulator = Simulator(Analyses(module), machine_for(module.triple, None, "gfx942", ""), Options())
    return simulator.simulate(module.functions["k"], launch)


def events_of(kind, *lines):
    return [event for event in simulated(*lines).trace.events if isinstance(event, kind)]


def test_events_come_in_the_order_of_the_program():
    events = simulated(WRITE, RELEASE, BARRIER, ACQUIRE, READ).trace.events
    assert list(map(type, events)) == [Access, Fence, Barrier, Fence, Access]
    assert all(len(event.items) == 128 for event in events)


def test_a_barrier_names_the_work_items_that_reach_it():
    guard = "%low = icmp ult i32 %t, 40", "br i1 %low, label %then, label %end", "then:"
    (barrier,) = events_of(Barrier, WRITE, *guard, BARRIER, "br label %end", "end:")
    assert barrier.items.tolist() == list(range(40))


def test_a_direct_load_is_a_copy_and_its_wait_is_seen():
    load = "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)"
    write, copy, wait = simulated(load, "call void @llvm.amdgcn.s.waitcnt(i32 3952)").trace.events
    assert (type(copy), type(wait)) == (Copy, Wait)
    assert (copy.accesses, wait.counter, wait.left) == ([write], "vmcnt", 0)


@pytest.mark.parametrize(("trips", "cuts"), [(3, 0), (1_000_000, 1)])
def test_a_loop_that_is_cut_leaves_a_mark(trips, cuts):
    head = "br label %trip", "trip:", "%i = phi i32 [ 0, %entry ], [ %next, %trip ]"
    tail = "%next = add i32 %i, 1", f"%more = icmp ult i32 %next, {trips}", "br i1 %more, label %trip, label %end"
    assert len(events_of(CutLoop, *head, WRITE, *tail, "end:")) == cuts
    assert (simulated(*head, WRITE, *tail, "end:").total_coverage < 1) == bool(cuts)
    assert not events_of(CutLoop, WRITE, *head, *tail, "end:")


@pytest.mark.parametrize(
    ("lines", "causes"),
    [
        ([WRITE, RELEASE, BARRIER, ACQUIRE, READ], set()),
        ([CALL], {"call", "synchronisation"}),
        ([ASSEMBLY.format("s_nop 0\\0Av_mov_b32 v1, $0")], set()),
        ([ASSEMBLY.format("ds_add_u32 $0, $0")], {"call", "synchronisation"}),
        ([ASSEMBLY.format("s_mov_b64 exec, 1\\0Ads_write_b32 $0, $0")], {"call", "synchronisation"}),
        ([ASSEMBLY.format("ds_write_b32 v7, $0")], {"address"}),
        ([ASSEMBLY.format("v_add_u32 $0, 4, $0\\0Ads_write_b32 $0, $0")], {"address"}),
        ([ASSEMBLY.format("buffer_load_dword $0, s[0:3], 0 offen lds")], {"address"}),
        (["call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> zeroinitializer)"], {"call", "synchronisation"}),
        (["call void @llvm.amdgcn.of.tomorrow(ptr addrspace(3) @tile)"], {"call", "synchronisation"}),
        (["call void @llvm.memset.p3.i32(ptr addrspace(3) %own, i8 0, i32 %t, i1 false)"], {"length"}),
        (
            ["%far = getelementptr i8, ptr addrspace(3) @tile, i32 1000000000", "store i8 0, ptr addrspace(3) %far"],
            {"address"},
        ),
    ],
)
def test_what_cannot_be_followed_is_named(lines, causes):
    assert {event.cause for event in events_of(Unseen, *lines)} == causes
    assert (simulated(WRITE, *lines).total_coverage < 1) == bool(causes)


@pytest.mark.parametrize(
    ("between", "groups", "unfenced"),
    [([], 1, 0), ([BARRIER], 2, 1), ([RELEASE, BARRIER], 2, 1), ([RELEASE, BARRIER, ACQUIRE], 2, 0), ([CALL], 2, 0)],
)
def test_the_ordering_follows_from_the_events_alone(between, groups, unfenced):
    trace = simulated(WRITE, *between, READ).trace
    ordering = Ordering(trace.group)
    for event in trace.events:
        ordering.add(event)
    assert len(list(ordering.unordered(ordering.accesses))) == groups
    assert len(list(ordering.unfenced())) == unfenced


def test_the_attributes_state_a_launch():
    assert simulated(WRITE).launch == Launch((128, 1, 1), origin="attribute")


@pytest.mark.parametrize(
    ("index", "known"),
    [
        ("add i32 %n, 0", {"arguments": ((Argument(1), 7),)}),
        ("call i32 @_Z14get_num_groupsj(i32 0)", {"grid": (7, 1, 1)}),
    ],
)
def test_what_a_launch_knows_is_exact(index, known):
    lines = (
        f"%i = {index}",
        "%p = getelementptr i32, ptr addrspace(3) @tile, i32 %i",
        "store i32 0, ptr addrspace(3) %p",
    )
    (sampled,) = simulated(*lines).trace.accesses
    (exact,) = simulated(*lines, launch=Launch((128, 1, 1), **known)).trace.accesses
    assert sampled.depends & SAMPLED
    assert (exact.start, exact.depends) == (28, 0)
