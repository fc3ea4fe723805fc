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

; Like a plain load, this stays in the loop because of the fence.
; REUSE: @buffer_load_cached: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_cached(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_cached(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; glc, or sc0, bypasses the first cache.
; REUSE: @buffer_load_glc: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_glc(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_glc(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 1)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; slc, or nt, does not keep the line.
; REUSE: @buffer_load_slc: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_slc(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_slc(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 2)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; dlc bypasses the second cache of gfx10.
; REUSE: @buffer_load_dlc: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_dlc(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_dlc(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 4)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; sc1, or the scope of gfx12, reads at the coherence of the device.
; REUSE: @buffer_load_system: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_system(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_system(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 16)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The top bit makes the load volatile.
; REUSE: @buffer_load_volatile: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_volatile(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_volatile(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 -2147483648)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; No branch depends on memory, so what is read decides nothing.
; REUSE: @buffer_load_of_data: 32768 bytes
; COPY-LABEL: define {{.*}} @buffer_load_of_data(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @buffer_load_of_data(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %data = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %i, i32 0, i32 1)
  store i32 %data, ptr addrspace(1) %io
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

; What was read reaches the branch by way of the stack.
; REUSE: @buffer_load_through_memory: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_through_memory(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_load_through_memory(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %seen = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 1)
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

; The same with a fence in place of the cache policy.
; REUSE: @cached_buffer_load_through_memory: 65536 bytes
; COPY-LABEL: define {{.*}} @cached_buffer_load_through_memory(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @cached_buffer_load_through_memory(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  %seen = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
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

; The callee reads, and the caller branches.
; REUSE: @buffer_load_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_load_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @peek(ptr addrspace(8) %buffer) {
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 1)
  ret i32 %x
}
define amdgpu_kernel void @buffer_load_in_callee(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @peek(ptr addrspace(8) %buffer)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The same with a fence in place of the cache policy.
; REUSE: @cached_buffer_load_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @cached_buffer_load_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @peek_cached(ptr addrspace(8) %buffer) {
  fence syncscope("workgroup") acquire
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret i32 %x
}
define amdgpu_kernel void @cached_buffer_load_in_callee(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @peek_cached(ptr addrspace(8) %buffer)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The caller reads, and the callee turns that into a decision.
; REUSE: @branch_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @branch_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @is_set(i32 %seen) {
  %x = and i32 %seen, 1
  ret i32 %x
}
define amdgpu_kernel void @branch_in_callee(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %seen = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 1)
  %x = call i32 @is_set(i32 %seen)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; Buffers of structures are no different.
; REUSE: @struct_buffer_load: 65536 bytes
; COPY-LABEL: define {{.*}} @struct_buffer_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @struct_buffer_load(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0, i32 1)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; Nor are scalar loads.
; REUSE: @scalar_buffer_load: 65536 bytes
; COPY-LABEL: define {{.*}} @scalar_buffer_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @scalar_buffer_load(ptr addrspace(1) %io, ptr addrspace(1) %flag, <4 x i32> %resource) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %resource, i32 0, i32 1)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; Nor are images.
; REUSE: @image_load: 65536 bytes
; COPY-LABEL: define {{.*}} @image_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @image_load(ptr addrspace(1) %io, ptr addrspace(1) %flag, <8 x i32> %image) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.image.load.1d.i32.i32.v8i32(i32 1, i32 0, <8 x i32> %image, i32 0, i32 1)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; An atomic on a buffer returns what it found.
; REUSE: @buffer_atomic: 65536 bytes
; COPY-LABEL: define {{.*}} @buffer_atomic(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @buffer_atomic(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(8) %buffer) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.or.i32(i32 0, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; A wave that watches the clock may be giving another one time.
; REUSE: @clock: 65536 bytes
; COPY-LABEL: define {{.*}} @clock(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @clock(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %now = call i64 @llvm.amdgcn.s.memtime()
  %x = trunc i64 %now to i32
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; Sleeping waits for nobody.
; REUSE: @sleep: 32768 bytes
; COPY-LABEL: define {{.*}} @sleep(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @sleep(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  call void @llvm.amdgcn.s.sleep(i32 1)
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

; A monitored load is made for waiting.
; REUSE: @monitor: 65536 bytes
; COPY-LABEL: define {{.*}} @monitor(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @monitor(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = call i32 @llvm.amdgcn.global.load.monitor.b32.i32(ptr addrspace(1) %flag, i32 0)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The call has no result, but what it has read is looked at afterwards.
; REUSE: @copy_into_lds: 65536 bytes
; COPY-LABEL: define {{.*}} @copy_into_lds(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @copy_into_lds(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %flag, ptr addrspace(3) @a, i32 4, i32 0, i32 1)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  call void @llvm.memcpy.p5.p3.i32(ptr addrspace(5) %slot, ptr addrspace(3) @a, i32 4, i1 false)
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

; This is no wait, but a new barrier would not end the copy into @a.
; REUSE: @copy_under_way: 65536 bytes
define amdgpu_kernel void @copy_under_way(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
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

define internal void @signal(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}
