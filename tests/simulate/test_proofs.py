"""Each rule of the prover's argument, with a racy kernel that would be proved without it."""
# The tables have one line for each kernel.
# ruff: noqa: E501

import pytest

from tests.simulate.proving import cause_of

HEAD = """
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison
@b = internal addrspace(3) global [1024 x i32] poison
@small = internal addrspace(3) global [64 x i32] poison
@dynamic = external addrspace(3) global [0 x i32]
@other = external addrspace(3) global [0 x i32]
@low = internal addrspace(3) global [256 x i32] poison, !absolute_symbol !0
@high = internal addrspace(3) global [256 x i32] poison, !absolute_symbol !1
@twin = internal alias [1024 x i32], ptr addrspace(3) @a
declare void @unseen()
declare void @_Z7barrierj(i32) convergent
define weak void @replaceable() { ret void }
define void @sync() { fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void }
define void @put(ptr %to, i32 %value) { store i32 %value, ptr %to
  ret void }
!0 = !{i32 0, i32 1}
!1 = !{i32 512, i32 513}
!2 = !{}
"""
OPENCL = '"uniform-work-group-size"="true" !kernel_arg_addr_space !2'
RAGGED = '"uniform-work-group-size"="false"'


def module(body, attributes=""):
    """Statements end at a semicolon. `W base index` and `R base index [name]` access a word, and `B` is a barrier."""
    lines = []
    for number, statement in enumerate(one.strip() for one in body.replace("\n", ";").split(";")):
        match statement.split():
            case [("W" | "R") as kind, base, index, *rest]:
                lines.append(f"%at{number} = getelementptr i32, ptr addrspace(3) {base}, i32 {index}")
                name = rest[0] if rest else "%t" if kind == "W" else f"%read{number}"
                access = f"store i32 {name}," if kind == "W" else f"{name} = load i32,"
                lines.append(f"{access} ptr addrspace(3) %at{number}")
            case ["B"]:
                lines.append("call void @sync()")
            case _:
                lines.append(statement)
    statements = "\n  ".join(lines)
    return f"""{HEAD}
define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %g, ptr addrspace(3) %p, ptr addrspace(3) %q) {attributes} {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %far = xor i32 %t, 64
  %own = getelementptr i32, ptr addrspace(1) %g, i32 %t
  %data = load i32, ptr addrspace(1) %own
  %byData = icmp eq i32 %data, 7
  %byArgument = icmp eq i32 %n, 12345
  %isFirst = icmp ult i32 %t, 64
  {statements}
  ret void
}}"""


def loop(body, step=1, start=0, end="%n"):
    return f"""br label %loop; loop:; %k = phi i32 [{start}, %entry], [%next, %latch]; {body}; br label %latch; latch:
    %next = add i32 %k, {step}; %more = icmp ult i32 %next, {end}; br i1 %more, label %loop, label %done; done:"""


def when(condition, then, otherwise=""):
    return f"br i1 {condition}, label %then, label %else; then:; {then}; br label %join; else:; {otherwise}; br label %join; join:"


def half(of="%k"):
    return f"%odd = and i32 {of}, 1; %half = shl i32 %odd, 7; %mine = add i32 %half, %t; %yours = add i32 %half, %far"


RELEASE, ACQUIRE = (f'fence syncscope("workgroup") {order}' for order in ("release", "acquire"))
BARE = "call void @llvm.amdgcn.s.barrier()"
REDUCTION = """W @a %t; B; br label %loop; loop:; %s = phi i32 [64, %entry], [%next, %join]; %in = icmp ult i32 %t, %s
    {}; %next = lshr i32 %s, 1; %end = icmp eq i32 %next, 0; br i1 %end, label %done, label %loop; done:; R @a 0"""
STEP = when("%in", "%up = add i32 %t, %s; R @a %up; W @a %t")
FLAT = "%flat = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @a to ptr), i32 %t"
TICKET = "%ticket = atomicrmw add ptr addrspace(1) %own, i32 1 acq_rel"
FLAG = "%flag = load i32, ptr addrspace(1) %g; %set = icmp eq i32 %flag, 0;"
MARK = "call void @llvm.amdgcn.asyncmark()"
WAVE = "%start = and i32 %t, 64; %inA = getelementptr i32, ptr addrspace(3) @a, i32 %start; %inB = getelementptr i32, ptr addrspace(3) @b, i32 %start"


def copy(to, form="async.lds", offset=0):
    return f"call void @llvm.amdgcn.global.load.{form}(ptr addrspace(1) %own, ptr addrspace(3) {to}, i32 4, i32 {offset}, i32 0)"


def wait(left):
    return f"call void @llvm.amdgcn.s.waitcnt(i32 {0xF70 | left})"


def marks(left):
    return f"call void @llvm.amdgcn.wait.asyncmark(i16 {left})"


BOTH = f"{WAVE}; {copy('%inA')}; {MARK}; {copy('%inB')}; {MARK}"

SAFE = {
    "counted wait": f"{BOTH}; {wait(1)}; B; R @a %far; {wait(0)}",
    "marks": f"{BOTH}; {marks(1)}; B; R @a %far; {marks(0)}",
    "barrier": "W @a %t; B; R @a %far",
    "one wave's own bytes": "%near = xor i32 %t, 63; W @a %t; R @a %near",
    "guard": "%in = icmp slt i32 %t, %n;" + when("%in", "W @a %t") + "; B; R @a %far",
    "early return": "br i1 %byData, label %out, label %on; out:; ret void; on:; W @a %t; B; R @a %far",
    "uniform alternatives": when("%byArgument", "W @a %t", "W @a %far"),
    "loop over an argument": loop("W @a %t; B; R @a %far; B"),
    "strided loop": loop("W @dynamic %k", 128, "%t"),
    "double buffer": loop(half() + "; W @a %mine; B; R @a %yours"),
    "tree reduction": REDUCTION.format(STEP + "; B"),
    "atomics": "%to = getelementptr i32, ptr addrspace(3) @a, i32 %data; atomicrmw add ptr addrspace(3) %to, i32 1 monotonic",
    "reads by data": "W @a %t; B; R @a %data; W @b %t",
    "bounded data": "%i = and i32 %data, 127; %up = add i32 %t, 128; R @a %i; W @a %up",
    "tested data": "%in = icmp ult i32 %data, 128; %up = add i32 %t, 128; W @a %up;" + when("%in", "R @a %data"),
    "uniform flag": "R @b 0 %flag; %set = icmp eq i32 %flag, 0;" + when("%set", "W @a %t; B; R @a %far"),
    "unused atomic beside a flag": f"{TICKET}; {FLAG}" + when("%set", "B") + "; W @a %t",
    "same constant": "W @a %data 1",
    "same argument": "store i32 %n, ptr addrspace(3) @a",
    "wait before a bare barrier": f"W @a %t; call void @llvm.amdgcn.s.waitcnt(i32 0); {BARE}; R @a %far",
    "flat pointer": f"{FLAT}; call void @put(ptr %flat, i32 %t); B; R @a %far",
    "pinned variables": "W @low %t; W @high %far",
    "number of the wave": "%x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t); %w = and i32 %x, 192; W @a %w",
    "OpenCL's barrier": "W @a %t; call void @_Z7barrierj(i32 1); R @a %far",
    "frozen id": "%sum = add nuw nsw i32 %t, 1; %i = freeze i32 %sum; W @a %i",
}

RACY = {
    "no barrier": ("overlap", "W @a %t; R @a %far"),
    "one instruction": ("overlap", "%i = and i32 %t, 63; W @a %i"),
    "part of a word": ("overlap", "W @a %t; %to = getelementptr i8, ptr addrspace(3) @a, i32 255; load i8, ptr addrspace(3) %to"),
    "rare argument": ("overlap", "W @a %t;" + when("%byArgument", "", "B") + "; R @a %far"),
    "particular data": ("overlap", "W @a %t;" + when("%byData", "R @a %far")),
    "two sides of a branch": ("overlap", when("%byData", "W @a %t", "R @a %far")),
    "two known sides": ("overlap", when("%isFirst", "W @a %t", "R @a %far")),
    "switch": ("overlap", "W @a %t; switch i32 %n, label %end [i32 3, label %end i32 99, label %one]; one:; R @a %far; br label %end; end:"),
    "next trip": ("overlap", loop("W @a %t; B; R @a %far")),
    "late trip": ("overlap", loop("%late = icmp eq i32 %k, 100000; W @a %t;" + when("%late", "R @a %far") + "; B")),
    "late trip of a known loop": ("overlap", loop("%late = icmp eq i32 %k, 99999; W @a %t;" + when("%late", "R @a %far") + "; B", end=100000)),
    "double buffer in steps of two": ("overlap", loop(half() + "; W @a %mine; B; R @a %yours", 2)),
    "stride of half a group": ("overlap", loop("W @dynamic %k", 64, "%t")),
    "reduction without barriers": ("overlap", REDUCTION.format(STEP)),
    "wrapping index": ("overlap", "%i = mul i32 %t, 16777216; W @dynamic %i"),
    "wrapping counter": ("address", loop("W @dynamic %k", 192, "%t")),
    "wrapping sum": ("address", "%x = and i32 %data, 255; %y = trunc i32 %x to i8; %z = or i8 %y, 128; %w = add i8 %z, 1; %i = zext i8 %w to i32; R @a %i; W @a %t"),
    "signed test": ("address", "%in = icmp slt i32 %data, 128; %up = add i32 %t, 128; W @a %up;" + when("%in", "R @a %data")),
    "failed test": ("address", "%in = icmp ult i32 %data, 128; %up = add i32 %t, 128; W @a %up;" + when("%in", "", "R @a %data")),
    "address from data": ("address", "W @a %data"),
    "address from LDS": ("address", "W @b %t; B; R @b %t %i; W @a %i"),
    "undef": ("address", "%i = add i32 %t, undef; W @a %i"),
    "undef in a phi": ("address", when("%byArgument", "") + "; %i = phi i32 [undef, %then], [%t, %else]; W @a %i"),
    "frozen poison": ("address", when("%byArgument", "") + "; %x = phi i32 [poison, %then], [%t, %else]; %i = freeze i32 %x; W @a %i"),
    "frozen overflow": ("address", "%x = add nuw i32 %t, -1; %i = freeze i32 %x; W @dynamic %i"),
    "shift by the width": ("address", "%x = shl i32 %t, 32; %i = add i32 %x, %t; W @a %i"),
    "first lane": ("overlap", "%x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t); %i = sub i32 %t, %x; %j = and i32 %i, 63; W @a %j"),
    "first lane that is left": ("address", "br i1 %byData, label %out, label %on; out:; ret void; on:; %x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t); W @a %x; R @a 5"),
    "barrier of one wave": ("barrier", "W @a %t;" + when("%isFirst", "B") + "; R @a %far"),
    "barrier under data": ("barrier", "W @a %t;" + when("%byData", "B", "B") + "; R @a %far"),
    "trips that differ": ("barrier", loop("W @a %t; B; R @a %far; B", end="%data") + "; R @b %t"),
    "phi after a divergent branch": ("barrier", when("%byData", "") + "; %x = phi i1 [true, %then], [false, %else]; br i1 %x, label %u, label %v; u:; B; br label %v; v:; W @a %t"),
    "counter of a divergent loop": ("barrier", loop("", end="%data") + "; %x = icmp eq i32 %k, 3;" + when("%x", "B") + "; W @a %t"),
    "atomic load": ("barrier", "%x = load atomic i32, ptr addrspace(3) @b monotonic, align 4; %c = icmp eq i32 %x, 0;" + when("%c", "B") + "; W @a %t"),
    "flag under a lock": ("barrier", f"{TICKET}; store i32 %ticket, ptr addrspace(1) %own; {FLAG}" + when("%set", "B") + "; W @a %t"),
    "assembly after a comment": ("assembly", 'call void asm sideeffect "/* // */ ds_write_b32 $0, $0", "v"(i32 %t)'),
    "private memory": ("barrier", "store i32 %t, ptr addrspace(5) null; %x = load i32, ptr addrspace(5) null; %c = icmp eq i32 %x, 0;" + when("%c", "B") + "; W @a %t"),
    "access before a return": ("barrier", "br i1 %byData, label %out, label %on; out:; W @a %t; ret void; on:; B; R @a %far"),
    "access before a return, on the other side": ("barrier", "br i1 %byData, label %on, label %out; out:; W @a %t; br label %end; on:; B; R @a %far; br label %end; end:"),
    "endless loop": ("barrier", "br i1 %byData, label %out, label %on; out:; W @a %t; br label %out; on:; B; R @a %far"),
    "no release": ("overlap", f"W @a %t; {BARE}; {ACQUIRE}; R @a %far"),
    "no acquire": ("fence", f"W @a %t; {RELEASE}; {BARE}; R @a %far"),
    "narrow fences": ("overlap", f'W @a %t; fence syncscope("wavefront") release; {BARE}; {ACQUIRE}; R @a %far'),
    "fences alone": ("overlap", f"W @a %t; {RELEASE}; {ACQUIRE}; R @a %far"),
    "access after the wait": ("overlap", f"call void @llvm.amdgcn.s.waitcnt(i32 0); W @a %t; {BARE}; R @a %far"),
    "atomic and plain": ("overlap", "atomicrmw add ptr addrspace(3) @a, i32 1 monotonic; R @a 0"),
    "two constants": ("overlap", "W @a 0 1; W @a 0 2"),
    "uniform values of two trips": ("overlap", loop("store i32 %k, ptr addrspace(3) @a")),
    "one constant, shifted": ("overlap", "%to = getelementptr i8, ptr addrspace(3) @a, i32 %t; store i32 1, ptr addrspace(3) %to, align 1"),
    "two dynamic variables": ("overlap", "W @dynamic %t; R @other %far"),
    "pinned variables that share bytes": ("overlap", "%up = add i32 %far, 128; W @low %up; R @high %t"),
    "pinned and free": ("alias", "W @low %t; R @a %t"),
    "alias": ("overlap", "W @a %t; R @twin %far"),
    "two arguments": ("alias", "W %p %t; R %q %t"),
    "either variable": ("overlap", "%x = select i1 %byData, ptr addrspace(3) @a, ptr addrspace(3) @b; W %x %t; R @b %far"),
    "pointer from memory": ("alias", "%x = load ptr addrspace(3), ptr addrspace(1) %g; W @a %t; R %x 0"),
    "pointer through an integer": ("alias", "%x = ptrtoint ptr addrspace(3) @a to i32; %y = inttoptr i32 %x to ptr addrspace(3); W @a %t; R %y %far"),
    "past the end": ("bounds", "W @small %t; R @a %t"),
    "flat pointer": ("overlap", f"{FLAT}; call void @put(ptr %flat, i32 %t); R @a %far"),
    "flat pointer from memory": ("alias", f"{FLAT}; store ptr %flat, ptr addrspace(1) %g; %x = load ptr, ptr addrspace(1) %g; W @a %t; load i32, ptr %x"),
    "fill of unknown length": ("overlap", "%to = getelementptr i32, ptr addrspace(3) @a, i32 %t; call void @llvm.memset.p3.i32(ptr addrspace(3) %to, i8 0, i32 %n, i1 false)"),
    "source of a memcpy": ("overlap", "W @a %t; call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %g, ptr addrspace(3) @a, i32 4, i1 false)"),
    "declaration": ("call", "call void @unseen()"),
    "weak definition": ("call", "call void @replaceable()"),
    "indirect call": ("call", "%f = load ptr, ptr addrspace(1) %g; call void %f()"),
    "unknown intrinsic": ("call", "call void @llvm.amdgcn.tensor.load.to.lds(i32 0)"),
    "assembly": ("assembly", 'call void asm sideeffect "ds_write_b32 $0, $0", "v"(i32 %t)'),
    "copy in flight": ("copy", f"{WAVE}; {copy('%inA')}; B; R @a %far"),
    "weak wait": ("copy", f"{BOTH}; {wait(1)}; B; R @b %far; {wait(0)}"),
    "weak wait for marks": ("copy", f"{BOTH}; {marks(1)}; B; R @b %far; {marks(0)}"),
    "copy without a mark": ("copy", f"{WAVE}; {copy('%inA')}; {marks(0)}; B; R @a %far; {wait(0)}"),
    "mark after a plain direct load": ("copy", f"{WAVE}; {copy('%inA', 'lds')}; {MARK}; {marks(0)}; B; R @a %far; {wait(0)}"),
    "own copy": ("copy", f"{WAVE}; {copy('%inA')}; R @a %t; {wait(0)}"),
    "wait without a barrier": ("overlap", f"{WAVE}; {copy('%inA')}; B; {wait(0)}; R @a %far"),
    "wait of one wave": ("copy", f"{WAVE}; {copy('%inA')};" + when("%isFirst", wait(0)) + f"; B; R @a %far; {wait(0)}"),
    "later copy of one wave": ("copy", f"{WAVE}; {copy('%inA')};" + when("%isFirst", copy("%inB")) + f"; {wait(1)}; B; R @a %far; {wait(0)}"),
    "later copy for some arguments": ("copy", f"{WAVE}; {copy('%inA')};" + when("%byArgument", copy("%inB")) + f"; {wait(1)}; B; R @a %far; {wait(0)}"),
    "return before the wait": ("copy", f"{WAVE}; {copy('%inA')}; br i1 %isFirst, label %out, label %on; out:; ret void; on:; {wait(0)}; B; R @a %far"),
    "copy over what is read": ("overlap", f"{WAVE}; R @a %far; {copy('%inA')}; {wait(0)}"),
    "copy with an offset": ("overlap", f"{WAVE}; {copy('%inA', offset=4)}; {wait(0)}; R @a %t"),
    "sum in a divergent loop": ("barrier", "%few = and i32 %data, 3;" + loop("%sum = add i32 %k, %n", end="%few") + "; %x = icmp eq i32 %sum, 3;" + when("%x", "B") + "; W @a %t"),
    "next trip of a loop without a counter": ("overlap", "br label %loop; loop:; R @a %far; B; W @a %t; br i1 %byArgument, label %loop, label %end; end:"),
    "release of one wave": ("overlap", "W @a %t;" + when("%isFirst", RELEASE) + f"; {BARE}; {ACQUIRE}; R @a %far"),
    "OpenCL's barrier for global memory": ("overlap", "W @a %t; call void @_Z7barrierj(i32 2); R @a %far"),
    "bytes that wrap around": ("overlap", "%i = select i1 %isFirst, i32 2147483647, i32 -2147483648; %to = getelementptr i8, ptr addrspace(3) @dynamic, i32 %i; store i32 %t, ptr addrspace(3) %to, align 1"),
    "flat pointer that may be private": ("barrier", "%f = load ptr, ptr addrspace(1) %g; %c = load i1, ptr %f;" + when("%c", "B") + "; W @a %t"),
    "first lane under a branch": ("address", when("%byData", "%x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t); W @a %x") + "; R @b 0"),
    "atomic for one wave": ("overlap", 'atomicrmw add ptr addrspace(3) @a, i32 1 syncscope("wavefront") monotonic'),
    "assembly that wakes lanes": ("assembly", 'call void asm sideeffect "s_mov_b64 exec, -1", ""()'),
    "irreducible loop": ("instruction", "br i1 %byData, label %u, label %v; u:; W @a %t; br label %v; v:; br i1 %byArgument, label %u, label %end; end:"),
}  # fmt: skip


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_kernel_is_proved(name):
    assert cause_of(module(SAFE[name])) is None


@pytest.mark.parametrize("name", RACY)
def test_a_kernel_that_may_race_is_not(name):
    cause, body = RACY[name]
    found = cause_of(module(body))
    # Whether an address is still exact when two accesses meet depends on when a loop is widened.
    assert found == cause or {found, cause} == {"overlap", "address"}


def test_opencl_keeps_arguments_apart_but_not_from_dynamic_lds():
    assert cause_of(module("W %p %t; R %q %far; R @a %far", OPENCL)) is None
    assert cause_of(module("W %p %t; R @dynamic %t", OPENCL)) == "alias"


def test_the_wave_size_is_the_processors():
    text = module(SAFE["one wave's own bytes"])
    assert (cause_of(text, processor="gfx90a"), cause_of(text, processor="gfx1100")) == (None, "overlap")


def test_without_a_processor_both_sizes_of_wave_are_proved():
    assert [cause_of(module(SAFE[name]), processor=None) for name in ("barrier", "one wave's own bytes")] == [
        None,
        "processor",
    ]


def test_an_empty_name_is_no_processor():
    assert cause_of(module(SAFE["one wave's own bytes"], '"target-cpu"=""'), processor=None) == "processor"


def test_an_argument_that_the_host_fixes_is_used():
    text = module(RACY["rare argument"][1])
    assert (cause_of(text, argument=1), cause_of(text, argument=12345)) == (None, "overlap")


def test_a_smaller_last_group_has_other_sizes_and_other_waves():
    size = "%s = call i64 @_Z14get_local_sizej(i32 0); %x = trunc i64 %s to i32; %i = add i32 %t, %x; W @a %t; R @a %i"
    rows = "%y = call i32 @llvm.amdgcn.workitem.id.y(); W @a %y"
    for body, group in ((size, (128, 1, 1)), (rows, (16, 8, 1))):
        whole, ragged = (module(body, one) + "\ndeclare i64 @_Z14get_local_sizej(i32)" for one in (OPENCL, RAGGED))
        assert cause_of(whole, group) is None
        assert cause_of(ragged, group) == "ragged"


def test_one_wave_must_still_wait_for_its_copies():
    assert cause_of(module("W @a %data"), (64, 1, 1)) is None
    assert cause_of(module(RACY["copy in flight"][1]), (64, 1, 1)) == "copy"


def test_work_is_bounded(monkeypatch):
    monkeypatch.setattr("ldslower.simulate.proof.prover.MOST_WORK", 10)
    assert cause_of(module(SAFE["tree reduction"])) == "work"
