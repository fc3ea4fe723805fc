"""Which variables share bytes. Each case differs from the plainest one in a single way."""

import pytest

from ldslower import LowerError, Options, lower
from tests.harness import Program
from tests.support import BARRIER, kernel_plan, lds, lowered, module, placement
from tests.tools import shared

SIZE = 1024
RELEASE, BARE, ACQUIRE = (line + "\n" for line in BARRIER.strip().splitlines())
SIGNAL = "call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n"
WAIT = "call void @llvm.amdgcn.s.barrier.wait(i16 -1)\n"

DECLARATIONS = """
declare void @llvm.amdgcn.s.barrier.signal(i32)
declare void @llvm.amdgcn.s.barrier.wait(i16)
declare void @llvm.amdgcn.wave.barrier()
declare void @llvm.amdgcn.sched.barrier(i32)
declare void @llvm.amdgcn.s.waitcnt(i32)
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
declare void @ldslower.lifetime.start(ptr addrspace(3))
declare void @ldslower.lifetime.end(ptr addrspace(3))
declare void @elsewhere()
"""


def write(name, tag="", index="%t"):
    return f"""%w{name}{tag} = getelementptr i32, ptr addrspace(3) @{name}, i32 {index}
    store i32 %t, ptr addrspace(3) %w{name}{tag}
    """


def read(name, tag=""):
    return f"""%r{name}{tag} = getelementptr i32, ptr addrspace(3) @{name}, i32 %other
    %v{name}{tag} = load i32, ptr addrspace(3) %r{name}{tag}
    atomicrmw add ptr addrspace(1) %mine, i32 %v{name}{tag} monotonic
    """


def phase(name, tag="", index="%t"):
    return write(name, tag, index) + BARRIER + read(name, tag)


def either(condition, then, otherwise=""):
    sides = f"then:\n{then} br label %join\nelse:\n{otherwise} br label %join\n"
    return f"br i1 {condition}, label %then, label %else\n{sides}join:\n"


def loop(body):
    return f"""br label %before
    before:
      br label %loop
    loop:
      %trip = phi i32 [ 0, %before ], [ %next, %latch ]
      %moving = xor i32 %t, %trip
      {body}
      br label %latch
    latch:
      %next = add i32 %trip, 1
      %more = icmp ult i32 %next, %n
      br i1 %more, label %loop, label %after
    after:
    """


def program(body, size=SIZE, extra="", processor="gfx90a"):
    text = f"""define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {{
      %t = call i32 @llvm.amdgcn.workitem.id.x()
      %other = xor i32 %t, 255
      %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
      %uniform = icmp eq i32 %n, 3
      %divergent = icmp ult i32 %t, 64
      {body}
      ret void
    }}"""
    return module(lds("a", size) + lds("b", size) + DECLARATIONS + extra + text, processor)


def callee(name, body, parameter="ptr addrspace(3) %p"):
    return f"define internal void @{name}({parameter}) #0 {{\n{body}\n ret void\n}}\n"


def between(separator):
    return phase("a") + separator + phase("b")


def marker(which, name):
    return f"call void @ldslower.lifetime.{which}(ptr addrspace(3) @{name})\n"


ONLY_GLOBAL = BARRIER.replace("release", 'release, !mmra !{!"amdgpu-synchronize-as", !"global"}')
COPY = "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @a, i32 4, i32 0, i32 0)\n"
HELPERS = callee("sync", BARRIER, "") + callee("put", "store i32 0, ptr %p", "ptr %p")
PUT = "call void @put(ptr addrspacecast (ptr addrspace(3) @a to ptr))\n"

SHARING = {
    "barrier": between(BARRIER),
    "uniform branch": either("%uniform", phase("a"), phase("b")),
    "barrier on both uniform sides": between(either("%uniform", BARRIER, BARRIER)),
    "barrier in a callee": between("call void @sync()\n"),
    "flat pointer in a callee": either("%divergent", PUT) + BARRIER + phase("b"),
    "loop that rewrites": loop(between(BARRIER) + BARRIER),
    "loop with markers": loop(
        "".join(marker("start", name) + phase(name, index="%moving") + marker("end", name) + BARRIER for name in "ab")
    ),
}

APART = {
    "no barrier": (between(""), "no barrier"),
    "no fences": (between(BARE), "no barrier"),
    "no acquire": (between(RELEASE + BARE), "no barrier"),
    "fence for global memory": (between(ONLY_GLOBAL), "no barrier"),
    "wave barrier": (between(RELEASE + "call void @llvm.amdgcn.wave.barrier()\n" + ACQUIRE), "no barrier"),
    "scheduling barrier": (between(RELEASE + "call void @llvm.amdgcn.sched.barrier(i32 0)\n" + ACQUIRE), "no barrier"),
    "conditional barrier": (between(either("%uniform", BARRIER)), "no barrier"),
    "late read": (between(BARRIER) + BARRIER + read("a", "2"), "still needed"),
    "divergent branch": (either("%divergent", write("a"), write("b")), "together"),
    "skewed waves": (either("%divergent", BARRIER) + between(BARRIER), "some waves"),
    "unseen call": ("call void @elsewhere()\n" + between(BARRIER), "some waves"),
    "loop without a closing barrier": (loop(between(BARRIER)), "no barrier"),
    "loop that moves": (loop(phase("a", index="%moving") + BARRIER + phase("b") + BARRIER), "still needed"),
    "loop that reads first": (loop(read("a") + BARRIER + write("a") + BARRIER + phase("b") + BARRIER), "still needed"),
    "escape": ("store ptr addrspace(3) @a, ptr addrspace(1) %out\n" + between(BARRIER), "stored to memory"),
    "integer": ("%i = ptrtoint ptr addrspace(3) @a to i32\n" + between(BARRIER), "integer"),
    "comparison": ("%same = icmp eq ptr addrspace(3) @a, @b\n" + between(BARRIER), "compared"),
    "volatile": ("store volatile i8 0, ptr addrspace(3) @a\n" + between(BARRIER), "volatile"),
    "assembly": ('call void asm sideeffect "", "~{memory}"()\n' + between(BARRIER), "assembly"),
    "select": (
        "%p = select i1 %uniform, ptr addrspace(3) @a, ptr addrspace(3) @b\n store i8 0, ptr addrspace(3) %p\n"
        + BARRIER,
        "together",
    ),
    "copy in flight": (COPY + BARRIER + write("b"), "no barrier"),
}


@pytest.mark.parametrize("case", SHARING)
def test_these_share_and_run_right(case):
    text = program(SHARING[case], extra=HELPERS)
    result = lowered(text, verify="ir")
    assert (kernel_plan(result).size, kernel_plan(result).lower_bound) == (SIZE, SIZE)
    assert placement(result, "a").holder == placement(result, "b").holder
    assert "!noalias" not in result.text
    assert "ldslower.lifetime" not in result.text
    outputs = [Program(one).run_in_all_orders("k", [bytes(1024), 3], group=(256, 1, 1)) for one in (text, result.text)]
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("case", APART)
def test_these_are_kept_apart_with_a_reason(case):
    body, reason = APART[case]
    plan = kernel_plan(lowered(program(body), verify="none"))
    assert plan.size == 2 * SIZE
    assert reason in plan.why_apart("a", "b")
    assert not plan.inserted_barriers


def test_assembly_that_is_only_a_comment_changes_nothing():
    assert kernel_plan(lowered(program('call void asm sideeffect "; hint", ""()\n' + between(BARRIER)))).size == SIZE


@pytest.mark.parametrize(("identifier", "size"), [("workgroup", SIZE), ("workitem", 2 * SIZE)])
def test_a_branch_on_a_callees_result_is_uniform_only_if_that_is(identifier, size):
    extra = f"define internal i32 @id() #0 {{\n %id = call i32 @llvm.amdgcn.{identifier}.id.x()\n ret i32 %id\n}}\n"
    body = "%id = call i32 @id()\n %first = icmp eq i32 %id, 0\n" + either("%first", write("a"), write("b"))
    assert kernel_plan(lowered(program(body, extra=extra), verify="ir")).size == size


def test_the_split_barrier_parts_only_what_comes_before_its_signal():
    split = RELEASE + SIGNAL + WAIT + ACQUIRE
    assert kernel_plan(lowered(program(write("a") + split + write("b"), processor="gfx1200"))).size == SIZE
    late = RELEASE + SIGNAL + write("a") + RELEASE + WAIT + ACQUIRE + write("b")
    assert kernel_plan(lowered(program(late, processor="gfx1200"))).size == 2 * SIZE


@pytest.mark.parametrize(("count", "size"), [(0x0F70, SIZE), (0x0F71, 2 * SIZE), (0xC07F, 2 * SIZE)])
def test_an_asynchronous_copy_ends_when_it_is_waited_for(count, size):
    body = f"{COPY} call void @llvm.amdgcn.s.waitcnt(i32 {count})\n{BARRIER}{phase('b')}"
    assert kernel_plan(lowered(program(body))).size == size


def test_a_variable_reached_by_an_indirect_call_stays_live():
    extra = callee("late", "store i8 0, ptr addrspace(3) @a", "") + "@slot = addrspace(1) global ptr @late\n"
    body = between(BARRIER) + "%f = load ptr, ptr addrspace(1) @slot\n call void %f()\n"
    assert kernel_plan(lowered(program(body, extra=extra))).size == 2 * SIZE


@pytest.mark.parametrize("size", [16384, 40000], ids=["occupancy", "limit"])
def test_a_missing_barrier_is_inserted_where_it_pays(size):
    text = program(between(""), size)
    result = lowered(text)
    assert (kernel_plan(result).size, len(kernel_plan(result).inserted_barriers)) == (size, 1)
    assert any("barrier" in note for note in result.notes)
    (output,) = Program(result.text).run_in_all_orders("k", [bytes(1024), 3], group=(256, 1, 1))
    assert int.from_bytes(output[:4], "little") == 2 * 255


def test_no_barrier_is_inserted_where_only_some_would_reach_it_or_one_may_be_waiting():
    spin = "br label %spin\nspin:\n %flag = load atomic i32, ptr addrspace(1) %out acquire, align 4\n"
    spin += "%set = icmp ne i32 %flag, 0\n br i1 %set, label %go, label %spin\ngo:\n"
    for body in (either("%divergent", write("a") + write("b")), between(spin)):
        with pytest.raises(LowerError, match="needs 80000"):
            lower(program(body, 40000))


def test_many_phases_take_the_bytes_of_one():
    names = [f"v{index}" for index in range(80)]
    text = program(BARRIER.join(map(phase, names)), extra="".join(lds(name, SIZE) for name in names))
    assert kernel_plan(lowered(text, verify="none")).size == SIZE


def test_overlay_can_be_turned_off():
    plan = kernel_plan(lowered(program(between(BARRIER)), overlay=False))
    assert plan.size == 2 * SIZE
    assert "turned off" in plan.why_apart("a", "b")


def test_a_new_kernel_cannot_use_bytes_that_were_shared_for_another():
    extra = callee("first", "store i8 0, ptr addrspace(3) @a", "") + callee(
        "second", "store i8 0, ptr addrspace(3) @b", ""
    )
    once = lowered(program("call void @first()\n" + BARRIER + "call void @second()\n", extra=extra))
    assert kernel_plan(once).size == SIZE
    with pytest.raises(LowerError, match="another kernel"):
        lower(
            once.text + "define amdgpu_kernel void @new() #0 {\n call void @first()\n call void @second()\n ret void\n}"
        )


def test_irees_attention_kernel_shares_its_first_tile():
    text = shared("workloads/generated/iree39-attention.ll").read_text()
    (plan,) = lower(text, Options(mcpu="gfx942", verify="ir")).plan.kernels
    assert (plan.size, plan.occupancy, plan.inserted_barriers) == (17408, 3, ())
