"""The one table of intrinsics: LLVM's, our own markers, and OpenCL's barriers.

An intrinsic that is not listed gets `UNKNOWN`, the worst answer to every question. A row's name may be followed by
overloaded types (`.p3`, `.v4f32`), and a name that ends in `.*` stands for a whole family.
tests/amdgpu/test_intrinsics.py holds the rows against LLVM's own definitions.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

Role = Literal["derive", "read", "write", "update", "copy", "marker", "note", "escape"]
"""What is done with a pointer.

derive  The result is the same pointer, or one computed from it.
update  It is read and written.
copy    An asynchronous copy to or from LDS starts there.
marker  A lifetime marker names it.
note    Its bytes are not accessed, but something is asked or claimed about them.
escape  Anything may be done with it, now or later.
"""

Result = Literal["operands", "work-item", "first lane", "wave", "anything"]
"""What a result depends on.

operands    Its operands and the launch alone. It is uniform if they are.
work-item   Those, and which work-item asks. One work-item always gets the same answer.
first lane  The operand of one lane. It is the same in a wave, and in the group if the operand is.
wave        Other lanes, but it is the same in a wave.
"""

Synchronisation = Literal["none", "barrier", "signal", "wait", "counter", "other"]
"""How it makes waves wait.

barrier       It is the work-group barrier, without fences.
signal, wait  The halves of a split barrier. The first operand says which barrier.
counter       The wave waits for memory operations of its own.
other         It may wait for other waves, or take the wave out of later barriers, in a way that we do not model.
"""


@dataclass(frozen=True)
class Intrinsic:
    """What a call of one intrinsic may do. Each default is the worst answer."""

    result: Result = "anything"
    memory: Literal["none", "reads", "any"] = "any"
    """What it does to memory that the program can also access."""
    pointers: tuple[Role, ...] = ("escape",)
    """For each operand, in case it is a pointer. The last role serves all further operands."""
    synchronisation: Synchronisation = "other"
    polls: bool = True
    """Can it see what another wave has done since the last barrier, as an atomic load can?"""
    volatile_operand: int | None = None
    """The operand that makes it a volatile access."""
    has_cache_policy: bool = False
    """Is its last operand one? If that is 0, it polls no more than a plain load does."""
    callee_operand: int | None = None
    """The operand that is a function which it calls."""
    is_element_wise: bool = False
    """Does each element of a vector result depend only on the same element of the operands?"""
    fills_lds: bool = False
    """Is it a direct-to-LDS load, for which llc itself inserts the wait before an access to the bytes?"""
    aborts: bool = False
    """Does it end the whole launch?"""

    @property
    def is_pure(self) -> bool:
        return self.result == "operands"

    def role(self, position: int) -> Role:
        return self.pointers[min(position, len(self.pointers) - 1)]


UNKNOWN = Intrinsic()

# Names that passes look for or write.
KERNEL_ID = "llvm.amdgcn.lds.kernel.id"
FRAME_SIZE = "llvm.amdgcn.groupstaticsize"
WORK_ITEM_IDS = ("llvm.amdgcn.workitem.id.x", "llvm.amdgcn.workitem.id.y", "llvm.amdgcn.workitem.id.z")
CONVERGENCE_TOKENS = "llvm.experimental.convergence."
LIFETIME_MARKER = "ldslower.lifetime."
DYNAMIC_MARKER = "ldslower.dynamic_shared_memory"
KERNEL_ARGUMENTS = "llvm.amdgcn.kernarg.segment.ptr"
READ_LANE = "llvm.amdgcn.readlane"
SIGNED_MAXIMUM = "llvm.smax.i64"

# What `stem_of` gives for the intrinsics whose operands a pass reads or rewrites.
MEMCPY = ("llvm.memcpy", "llvm.memcpy.inline")
MEMMOVE = ("llvm.memmove",)
MEMSET = ("llvm.memset", "llvm.memset.inline")
COPY_MARKER = ("ldslower.copy",)
GATHER = ("llvm.masked.gather", "ldslower.gather")
SCATTER = ("llvm.masked.scatter", "ldslower.scatter")
EXTREMES = ("llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax")
STEP_VECTOR = ("llvm.stepvector", "llvm.experimental.stepvector")
LIFETIME_START, LIFETIME_END = "llvm.lifetime.start", "llvm.lifetime.end"
INVARIANT_START, INVARIANT_END = "llvm.invariant.start", "llvm.invariant.end"
OBJECT_SIZE = "llvm.objectsize"
WAIT_FOR_COUNTERS, WAIT_FOR_COPIES = "llvm.amdgcn.s.waitcnt", "llvm.amdgcn.s.wait.asynccnt"

_WRITES = Intrinsic(synchronisation="none", polls=False)
_READS = replace(_WRITES, memory="reads")
_NO_MEMORY = replace(_WRITES, memory="none")
_PURE = replace(_NO_MEMORY, result="operands")
_POLLS = replace(_WRITES, polls=True)
# A copy's data may be what another wave has just stored, whatever its cache policy.
_COPIES = replace(_POLLS, pointers=("copy",))

_OF_LLVM = {
    replace(_PURE, is_element_wise=True): "abs smin smax umin umax ctpop ctlz cttz bswap bitreverse fshl fshr fabs fma "
    "fmuladd minnum maxnum minimum maximum copysign floor ceil trunc rint round roundeven nearbyint sqrt exp exp2 log "
    "log2 log10 sin cos sadd.sat uadd.sat ssub.sat usub.sat",
    _PURE: "expect expect.with.probability sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow "
    "smul.with.overflow umul.with.overflow smul.fix.* umul.fix.* sdiv.fix.* udiv.fix.* sshl.sat ushl.sat scmp ucmp "
    "ptrmask stepvector experimental.stepvector vector.* minimumnum maximumnum "
    "canonicalize is.fpclass ldexp frexp modf pow powi exp10 tan asin acos atan atan2 sinh cosh tanh sincos lrint "
    "llrint lround llround fptosi.sat fptoui.sat fptrunc.round convert.from.fp16 convert.to.fp16 arithmetic.fence "
    "get.active.lane.mask matrix.multiply matrix.transpose",
    _NO_MEMORY: "assume donothing sideeffect is.constant fake.use pseudoprobe experimental.noalias.scope.decl "
    "experimental.convergence.* experimental.constrained.* stacksave get.rounding set.rounding get.fpenv set.fpenv "
    "get.fpmode set.fpmode prefetch annotation var.annotation ptr.annotation returnaddress frameaddress "
    "read_register dbg.declare dbg.value dbg.assign dbg.label",
    replace(_NO_MEMORY, polls=True): "readcyclecounter readsteadycounter",
    replace(_NO_MEMORY, aborts=True): "trap ubsantrap",
    replace(_NO_MEMORY, pointers=("marker",)): "lifetime.start lifetime.end",
    replace(_NO_MEMORY, pointers=("note",)): "objectsize invariant.start invariant.end",
    replace(_NO_MEMORY, pointers=("derive",)): "launder.invariant.group strip.invariant.group",
    replace(_WRITES, pointers=("write", "read"), volatile_operand=3): "memcpy memcpy.inline memmove",
    replace(_WRITES, pointers=("write",), volatile_operand=3): "memset memset.inline",
    _READS: "masked.load masked.gather masked.expandload",
    _WRITES: "masked.store masked.scatter masked.compressstore stackrestore va_start va_end va_copy debugtrap",
    replace(UNKNOWN, callee_operand=2): "experimental.gc.statepoint",
}

_BUFFERS = [f"{layout}{pointer}" for layout in ("raw", "struct") for pointer in ("", ".ptr")]


def _of_buffers(operations: str) -> str:
    return " ".join(f"{buffer}.{operation}" for buffer in _BUFFERS for operation in operations.split())


_OF_AMDGCN = {
    _PURE: "workgroup.id.x workgroup.id.y workgroup.id.z dispatch.ptr dispatch.id implicitarg.ptr kernarg.segment.ptr "
    "queue.ptr wavefrontsize groupstaticsize lds.kernel.id make.buffer.rsrc alignbyte bitop3 class cos sin cubeid "
    "cubema cubesc cubetc cvt.* div.fixup div.fmas div.scale dot4.* exp2 fdiv.fast fdot2.* fdot2c.* fma.legacy "
    "fmad.ftz fmed3 fmul.legacy fract frexp.exp frexp.mant lerp log log.clamp perm perm.pk16.* rcp rcp.legacy rsq "
    "rsq.clamp rsq.legacy sad.* msad.* mqsad.* qsad.* sbfe ubfe sdot2 sdot4 sdot8 sudot4 sudot8 udot2 udot4 udot8 "
    "sffbh sqrt tanh trig.preop mul.i24 mul.u24 mulhi.i24 mulhi.u24 add.max.* add.min.* pk.add.* ashr.pk.* sat.pk4.* "
    "reloc.constant",
    replace(_NO_MEMORY, result="work-item"): "workitem.id.x workitem.id.y workitem.id.z mbcnt.lo mbcnt.hi",
    replace(_NO_MEMORY, result="first lane"): "readfirstlane",
    replace(_NO_MEMORY, result="wave"): "ballot",
    _NO_MEMORY: "readlane writelane icmp fcmp inverse.ballot ds.bpermute.* ds.permute ds.swizzle mov.dpp mov.dpp8 "
    "update.dpp permlane.* permlane16.* permlanex16.* permlane32.swap permlane64 wave.reduce.* wave.shuffle wave.id "
    "set.inactive strict.wwm wwm wqm softwqm strict.wqm mfma.* smfmac.* wmma.* swmmac.* is.private is.shared "
    "addrspacecast.nonnull cluster.id.* cluster.workgroup.* s.getpc s.bitreplicate s.quadmask s.wqm prng.b32 "
    "cvt.scale.*",
    # These store, constrain the order of instructions, take time or send a message. None waits for an answer.
    _WRITES: "wave.barrier sched.barrier sched.group.barrier iglp.opt s.nop s.sleep s.sleep.var s.setprio "
    "s.prefetch.data s.buffer.prefetch.data global.prefetch flat.prefetch buffer.wbinvl1.* s.dcache.* image.store.* "
    "s.sendmsg s.ttracedata s.ttracedata.imm s.incperflevel s.decperflevel "
    + _of_buffers("buffer.store buffer.store.format tbuffer.store"),
    replace(_NO_MEMORY, polls=True): "s.memtime s.memrealtime s.getreg",
    # An operand can make any of these loads bypass the caches.
    replace(
        _READS, polls=True, has_cache_policy=True
    ): "s.buffer.load image.load.* image.sample.* image.gather4.* image.msaa.load.* "
    "image.getresinfo.* image.getlod.* " + _of_buffers("buffer.load buffer.load.format tbuffer.load"),
    replace(_READS, polls=True): "global.load.tr.* global.load.tr4.* global.load.tr6.*",
    _POLLS: "image.atomic.* flat.atomic.* global.atomic.fadd.* global.atomic.fmin.* global.atomic.fmax.* "
    "global.atomic.csub atomic.cond.sub.u32 ds.append ds.consume cooperative.atomic.* "
    + _of_buffers("buffer.atomic.* atomic.buffer.load"),
    replace(_READS, pointers=("read",)): "ds.read.tr4.* ds.read.tr6.* ds.read.tr8.* ds.read.tr16.* ds.load.tr4.* "
    "ds.load.tr6.* ds.load.tr8.* ds.load.tr16.*",
    replace(_COPIES, fills_lds=True): "global.load.lds load.to.lds " + _of_buffers("buffer.load.lds"),
    _COPIES: "global.load.async.to.lds.* global.store.async.from.lds.*",
    replace(_WRITES, synchronisation="barrier"): "s.barrier",
    replace(_WRITES, synchronisation="signal"): "s.barrier.signal",
    replace(_POLLS, synchronisation="signal"): "s.barrier.signal.isfirst",
    replace(_WRITES, synchronisation="wait"): "s.barrier.wait",
    replace(_WRITES, synchronisation="counter"): "s.waitcnt s.wait.asynccnt s.wait.bvhcnt s.wait.dscnt s.wait.expcnt "
    "s.wait.kmcnt s.wait.loadcnt s.wait.samplecnt s.wait.storecnt s.wait.tensorcnt",
    replace(UNKNOWN, callee_operand=0): "call.whole.wave cs.chain",
}

_OF_OTHERS = {
    _PURE: f"llvm.r600.read.local.size.* {DYNAMIC_MARKER}",
    replace(_NO_MEMORY, pointers=("marker",)): f"{LIFETIME_MARKER}*",
    _READS: "ldslower.gather.*",
    _WRITES: "ldslower.copy.* ldslower.scatter.*",
}

_TABLE = {
    prefix + name: intrinsic
    for prefix, rows in (("llvm.", _OF_LLVM), ("llvm.amdgcn.", _OF_AMDGCN), ("", _OF_OTHERS))
    for intrinsic, names in rows.items()
    for name in names.split()
}

_OVERLOAD = re.compile(r"(?:v\d+)?(?:[ip]\d+|b?f\d+)\w*|sl_\w+|a\d+\w+|isVoid")

_OPENCL_BARRIERS = frozenset({"_Z7barrierj", "_Z18work_group_barrierj", "_Z18work_group_barrierj12memory_scope"})


@lru_cache(maxsize=1 << 12)
def _row_name(name: str) -> str:
    parts = name.strip('"').split(".")
    for count in range(len(parts), 1, -1):
        stem = ".".join(parts[:count])
        if stem in _TABLE and all(map(_OVERLOAD.fullmatch, parts[count:])):
            return stem
        if f"{stem}.*" in _TABLE:
            return f"{stem}.*"
    return ""


@lru_cache(maxsize=1 << 12)
def intrinsic_named(name: str | None) -> Intrinsic | None:
    """None if the name is that of an ordinary function."""
    if name is None or not name.startswith(("llvm.", "ldslower.", '"llvm.', '"ldslower.')):
        return None
    return _TABLE.get(_row_name(name), UNKNOWN if name.startswith(("llvm.", '"llvm.')) else None)


def stem_of(name: str | None) -> str:
    """The name of an intrinsic's row, as `llvm.memcpy` for `llvm.memcpy.p3.p1.i32`. Empty if it has none."""
    return _row_name(name).removesuffix(".*") if name and intrinsic_named(name) else ""


def is_library_barrier(name: str | None) -> bool:
    """Is it OpenCL's `barrier`, whose body comes with a library that is linked later?"""
    return name in _OPENCL_BARRIERS
