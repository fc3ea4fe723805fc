; In each kernel the later waves spin on a plain read with a fence, and the first wave sets the flag at its end.
; Right: no pass adds a barrier.
; RUN: ldslower %s --no-promote --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --no-promote --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [8192 x i32] poison, align 16
@b = internal addrspace(3) global [8192 x i32] poison, align 16

; The value goes by the stack, as at -O0.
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
  fence syncscope("workgroup") acquire
  %seen = load i32, ptr addrspace(1) %flag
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

; A plain memcpy reads.
; REUSE: @by_memcpy: 65536 bytes
; COPY-LABEL: define {{.*}} @by_memcpy(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @by_memcpy(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) %slot, ptr addrspace(1) %flag, i32 4, i1 false)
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

; if (*flag) done = 1.
; REUSE: @by_control: 65536 bytes
; COPY-LABEL: define {{.*}} @by_control(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @by_control(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  %seen = load i32, ptr addrspace(1) %flag
  %set = icmp ne i32 %seen, 0
  br i1 %set, label %yes, label %join
yes:
  br label %join
join:
  %x = phi i32 [ 0, %loop ], [ 1, %yes ]
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; A masked load reads.
; REUSE: @masked_load: 65536 bytes
; COPY-LABEL: define {{.*}} @masked_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @masked_load(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  fence syncscope("workgroup") acquire
  %v = call <1 x i32> @llvm.masked.load.v1i32.p1(ptr addrspace(1) %flag, <1 x i1> splat (i1 true), <1 x i32> poison)
  %x = extractelement <1 x i32> %v, i32 0
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; i += flags[i] != 0 until i is 4: the address has a phi but need not move.
; REUSE: @next_flag: 65536 bytes
; COPY-LABEL: define {{.*}} @next_flag(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @next_flag(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  fence syncscope("workgroup") acquire
  %p = getelementptr i32, ptr addrspace(1) %flag, i32 %i
  %seen = load i32, ptr addrspace(1) %p
  %next = add i32 %i, %seen
  %x = lshr i32 %next, 2
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; The callee reads into a stack slot.
; REUSE: @out_parameter: 65536 bytes
; COPY-LABEL: define {{.*}} @out_parameter(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @get(ptr addrspace(5) %slot, ptr addrspace(1) %flag) {
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(1) %flag
  store i32 %x, ptr addrspace(5) %slot
  ret void
}
define amdgpu_kernel void @out_parameter(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  call void @get(ptr addrspace(5) %slot, ptr addrspace(1) %flag)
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

; A direct-to-LDS load reads.
; REUSE: @copy_into_lds: 65536 bytes
; COPY-LABEL: define {{.*}} @copy_into_lds(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @copy_into_lds(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %flag, ptr addrspace(3) @a, i32 4, i32 0, i32 1)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  %x = load i32, ptr addrspace(3) @a
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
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

define internal void @signal(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}
