; In each kernel the later waves run a loop, and the first wave sets a flag at its end. Right: if the loop may be a
; wait for that flag, neither pass adds a barrier after it, since the group would hang. So the kernel keeps 65536
; bytes, and --distribute leaves its copy alone. After a loop that cannot wait, a new barrier halves the bytes and the
; copy is shared out.
; RUN: ldslower %s --no-promote --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --no-promote --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [8192 x i32] poison, align 16
@b = internal addrspace(3) global [8192 x i32] poison, align 16

; The loop only counts.
; REUSE: @counts: 32768 bytes
; COPY-LABEL: define {{.*}} @counts(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @counts(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %x = udiv i32 %i, %t
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The usual spin.
; REUSE: @atomic_load: 65536 bytes
; COPY-LABEL: define {{.*}} @atomic_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @atomic_load(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The older spelling of it.
; REUSE: @volatile_load: 65536 bytes
; COPY-LABEL: define {{.*}} @volatile_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @volatile_load(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = load volatile i32, ptr addrspace(1) %flag
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; An update returns what it found.
; REUSE: @atomic_update: 65536 bytes
; COPY-LABEL: define {{.*}} @atomic_update(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @atomic_update(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = atomicrmw or ptr addrspace(1) %flag, i32 0 acquire
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; A lock.
; REUSE: @compare_and_swap: 65536 bytes
; COPY-LABEL: define {{.*}} @compare_and_swap(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @compare_and_swap(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %pair = cmpxchg ptr addrspace(1) %flag, i32 1, i32 2 acquire monotonic
  %x = extractvalue { i32, i1 } %pair, 0
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; Nothing can depend on an update whose result is not used.
; REUSE: @unused_update: 32768 bytes
; COPY-LABEL: define {{.*}} @unused_update(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @unused_update(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %old = atomicrmw add ptr addrspace(1) %io, i32 1 monotonic
  %x = udiv i32 %i, %t
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The fence keeps the load in the loop, and programs rely on that.
; REUSE: @plain_load_with_fence: 65536 bytes
; COPY-LABEL: define {{.*}} @plain_load_with_fence(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @plain_load_with_fence(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(1) %flag
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; An address that moves on with every trip is that of data.
; REUSE: @plain_load_that_moves_on: 32768 bytes
; COPY-LABEL: define {{.*}} @plain_load_that_moves_on(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @plain_load_that_moves_on(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %element = getelementptr i32, ptr addrspace(1) %io, i32 %i
  %x = load i32, ptr addrspace(1) %element
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; No other work-item can write this.
; REUSE: @private_load: 32768 bytes
; COPY-LABEL: define {{.*}} @private_load(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @private_load(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %slot
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = load i32, ptr addrspace(5) %slot
  store i32 1, ptr addrspace(5) %slot
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; What was read reaches the branch by way of the stack.
; REUSE: @through_memory: 65536 bytes
; COPY-LABEL: define {{.*}} @through_memory(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @through_memory(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %seen, ptr addrspace(5) %slot
  %x = load i32, ptr addrspace(5) %slot
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; A volatile copy reads the flag anew each trip.
; REUSE: @volatile_copy: 65536 bytes
; COPY-LABEL: define {{.*}} @volatile_copy(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @volatile_copy(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) %slot, ptr addrspace(1) %flag, i32 4, i1 true)
  %x = load i32, ptr addrspace(5) %slot
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; So does a volatile memmove.
; REUSE: @volatile_move: 65536 bytes
; COPY-LABEL: define {{.*}} @volatile_move(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @volatile_move(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  call void @llvm.memmove.p5.p1.i32(ptr addrspace(5) %slot, ptr addrspace(1) %flag, i32 4, i1 true)
  %x = load i32, ptr addrspace(5) %slot
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The read is in a callee, and the loop is here.
; REUSE: @atomic_load_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @atomic_load_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @peek(ptr addrspace(1) %flag) {
  %x = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  ret i32 %x
}
define amdgpu_kernel void @atomic_load_in_callee(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @peek(ptr addrspace(1) %flag)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The same with a plain load, two calls deep.
; REUSE: @plain_load_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @plain_load_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @inner(ptr addrspace(1) %flag) {
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(1) %flag
  ret i32 %x
}
define internal i32 @outer(ptr addrspace(1) %flag) {
  %x = call i32 @inner(ptr addrspace(1) %flag)
  ret i32 %x
}
define amdgpu_kernel void @plain_load_in_callee(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @outer(ptr addrspace(1) %flag)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The whole wait is in a callee that everyone calls.
; REUSE: @loop_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @loop_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @await(ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %end
loop:
  %x = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}
define amdgpu_kernel void @loop_in_callee(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
  call void @await(ptr addrspace(1) %flag)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The callee repeats its read by calling itself.
; REUSE: @recursion: 65536 bytes
; COPY-LABEL: define {{.*}} @recursion(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @retry(ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %unset = icmp eq i32 %x, 0
  %is_late = icmp uge i32 %t, 64
  %waits = and i1 %unset, %is_late
  br i1 %waits, label %again, label %end
again:
  call void @retry(ptr addrspace(1) %flag)
  br label %end
end:
  ret void
}
define amdgpu_kernel void @recursion(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
  call void @retry(ptr addrspace(1) %flag)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The outer loop has a barrier, but the inner one is a spin all the same.
; REUSE: @inside_a_loop_with_barriers: 65536 bytes
; COPY-LABEL: define {{.*}} @inside_a_loop_with_barriers(
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @inside_a_loop_with_barriers(ptr addrspace(1) %io, ptr addrspace(1) %flag, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer
outer:
  call void @sync()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(1) %flag
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  %more = icmp eq i32 %n, 0
  br i1 %more, label %outer, label %end
end:
  ret void
}

; @ping and @pong call each other, and only @ping goes on to wait.
; REUSE: @into_a_cycle: 65536 bytes
; COPY-LABEL: define {{.*}} @into_a_cycle(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @ping(ptr addrspace(1) %flag, i32 %n) {
  call void @pong(ptr addrspace(1) %flag, i32 %n)
  call void @await_plainly(ptr addrspace(1) %flag)
  ret void
}
define internal void @await_plainly(ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %end
loop:
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(1) %flag
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}
define internal void @pong(ptr addrspace(1) %flag, i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  call void @ping(ptr addrspace(1) %flag, i32 0)
  br label %end
end:
  ret void
}
define amdgpu_kernel void @into_a_cycle(ptr addrspace(1) %io, ptr addrspace(1) %flag, i32 %n) {
  call void @ping(ptr addrspace(1) %flag, i32 %n)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; What was assumed of @ping while it was being looked at must not stick to @pong.
; REUSE: @into_the_cycle_elsewhere: 65536 bytes
; COPY-LABEL: define {{.*}} @into_the_cycle_elsewhere(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @into_the_cycle_elsewhere(ptr addrspace(1) %io, ptr addrspace(1) %flag, i32 %n) {
  call void @pong(ptr addrspace(1) %flag, i32 %n)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

define internal void @use(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) %tile)
  call void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io)
  ret void
}

define internal void @write(ptr addrspace(3) %tile) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  ret void
}

define internal void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  %value = load i32, ptr addrspace(3) %own
  %result = getelementptr i32, ptr addrspace(1) %io, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

define internal void @sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal void @signal(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}
