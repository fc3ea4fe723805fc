"""Runs of statements that are right only if each work-item runs them once, so they stand at a kernel's top level.

Each has variables of its own, and so needs no barrier before or after it.
"""

from . import allocas
from .accesses import I32, I64, access, load, store
from .builder import Builder
from .copies import GLOBAL, buffer_at
from .variables import LDS, declare_dynamic_tail, declare_plain, element_pointer

SCOPE = 'syncscope("workgroup")'
INVARIANT = "!invariant.group !<<>>"


def choose(kernel, count):
    """Some of the scenes that a kernel of `count` work-items may have."""
    features, world = kernel.features, kernel.world
    odds = [
        (spin_around_phases, 60 * (features.spins and count > world.wave)),
        (phases_without_barrier, 15 * features.large_variables),
        (invariant_phases, 20 * features.alias_claims),
        (invariant_privates, 15 * (features.alias_claims and features.allocas)),
        # llc cannot lay out a module with pins, so it promises nothing there.
        (wide_dynamic_access, 50 * (features.implied_alignment and not features.pins)),
    ]
    return [scene for scene, percent in odds if kernel.chance(percent)]


def use_own_element(kernel, array):
    for operation in (store, load):
        access(kernel, operation, array.element, LDS, element_pointer(kernel, array, "%id"), array.name)


def phases_without_barrier(kernel):
    """Two large arrays, one after the other. A barrier between them would halve the frame."""
    world = kernel.world
    size = min(kernel.random.choice([6, 9, 12]) * 1024, world.room // 2 - 16)
    if size >= 4 * world.capacity:
        for _ in range(2):
            use_own_element(kernel, declare_plain(world, I32, size // (4 * world.capacity)))


def spin_around_phases(kernel):
    """The later waves wait until the first has been through the phases, so a barrier among them hangs the group."""
    first = kernel.value("icmp eq i32 %id, 0")
    if kernel.chance(25):
        kind, flag = LDS, element_pointer(kernel, declare_plain(kernel.world, I32, 0), "%id")
        kernel.branch(first, lambda: kernel.emit(f"store i32 0, {kind} {flag}, align 4"))
        kernel.barrier()
    else:
        kind, flag = GLOBAL, kernel.value(f"getelementptr inbounds i32, {GLOBAL} %out, i32 %count")
    polls = [poll_atomic, poll_volatile, poll_by_copy, *[poll_buffer] * (kind == GLOBAL)]
    poll = kernel.random.choice(polls + [poll_in_callee] * 2 * kernel.features.calls)

    def spin():
        label, after = kernel.fresh("spin"), kernel.fresh("released")
        kernel.emit(f"br label %{label}")
        kernel.begin(label)
        unset = kernel.value(f"icmp eq i32 {poll(kernel, kind, flag)}, 0")
        kernel.emit(f"br i1 {unset}, label %{label}, label %{after}")
        kernel.begin(after)

    kernel.branch(kernel.value(f"icmp uge i32 %id, {kernel.world.wave}"), spin)
    kernel.emit(f"fence {SCOPE} acquire")
    phases_without_barrier(kernel)
    kernel.branch(first, lambda: kernel.emit(f"store atomic i32 1, {kind} {flag} {SCOPE} release, align 4"))


def poll_atomic(builder, kind, flag):
    return builder.value(f"load atomic i32, {kind} {flag} {SCOPE} monotonic, align 4")


def poll_volatile(builder, kind, flag):
    return builder.value(f"load volatile i32, {kind} {flag}, align 4")


def poll_by_copy(builder, kind, flag):
    cell = f"{allocas.PRIVATE} {builder.alloca('i32', 4)}"
    name = f"@llvm.memcpy.p5.p{3 if kind == LDS else 1}.i32"
    builder.intrinsic("void", name, cell, f"{kind} {flag}", "i32 4", "i1 true")
    return builder.value(f"load i32, {cell}, align 4")


def poll_buffer(builder, kind, flag):
    # The sleep keeps the optimiser from hoisting the load, whose last operand says volatile and coherent.
    builder.intrinsic("void", "@llvm.amdgcn.s.sleep", "i32 1")
    arguments = buffer_at(builder, flag, 4), "i32 0", "i32 0", "i32 -2147483647"
    return builder.intrinsic("i32", "@llvm.amdgcn.raw.ptr.buffer.load.i32", *arguments)


def poll_in_callee(builder, kind, flag):
    callee = Builder(builder.world, builder.world.fresh("@poll"))
    callee.memory = None
    # LangRef counts a volatile access as synchronisation, but not a monotonic one.
    callee.vows = ["nosync"] * builder.chance(70)
    poll = poll_atomic if callee.vows else builder.random.choice([poll_atomic, poll_volatile, poll_by_copy])
    callee.hash = poll(callee, kind, "%flag")
    callee.finish(f", {kind} %flag", linkage=builder.random.choice(["weak", "weak", ""]))
    before = builder.hash
    builder.call(callee.name, [callee], f", {kind} {flag}")
    value, builder.hash = builder.hash, before
    return value


def invariant_phases(kernel):
    """Two arrays are each written once, and read at the same index as invariant."""
    world = kernel.world
    if world.room < 8 * world.capacity:
        return
    owner = kernel.value(f"urem i32 {kernel.value('add i32 %id, 1')}, %count")
    for _ in range(2):
        array = declare_plain(world, I32, 1)
        kernel.write(array)
        kernel.barrier()
        kernel.mix(kernel.value(f"load i32, {LDS} {element_pointer(kernel, array, owner)}, align 4, {INVARIANT}"))
        kernel.barrier()
        kernel.state.valid.remove(array)  # nothing may write it again


def invariant_privates(kernel):
    """The same for two allocas whose lifetimes do not meet."""
    written, read = kernel.same_index_twice(4)
    for _ in range(2):
        name = f"{allocas.PRIVATE} {kernel.alloca('{ i32, [3 x i32] }', 4)}"
        kernel.intrinsic("void", "@llvm.lifetime.start.p5", name)
        cells = [kernel.value(f"getelementptr inbounds i32, {name}, i32 {index}") for index in (written, read)]
        kernel.emit(f"store i32 {kernel.salted()}, {allocas.PRIVATE} {cells[0]}, align 4")
        kernel.mix(kernel.value(f"load i32, {allocas.PRIVATE} {cells[1]}, align 4, {INVARIANT}"))
        kernel.intrinsic("void", "@llvm.lifetime.end.p5", name)


def wide_dynamic_access(kernel):
    """Claims `align 8` in dynamic LDS that is declared with `align 4`.

    llc puts the variables that only this kernel uses last, in one struct. An i64 among them rounds its size up to 8.
    """
    world = kernel.world
    if world.room >= 16 * world.capacity + 32:
        for array in (declare_plain(world, I64, 1), declare_plain(world, I32, 0), declare_dynamic_tail(world)):
            if array.stride:
                use_own_element(kernel, array)
            else:
                kernel.write(array)
                kernel.read(array)
