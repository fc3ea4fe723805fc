; Right: no pass adds a barrier where the waves may be at different barriers of the program's own, since the new one
; would pair up with the wrong one. Such a kernel keeps 65536 bytes, and --distribute leaves its copy alone.
; RUN: ldslower %s --mcpu gfx1200 --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --mcpu gfx1200 --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [8192 x i32] poison, align 16
@b = internal addrspace(3) global [8192 x i32] poison, align 16

; The halves stand together, so the waves are in step after them.
; REUSE: @after_whole_barrier: 32768 bytes
; COPY-LABEL: define {{.*}} @after_whole_barrier(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @after_whole_barrier(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1,256" {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The barrier has been signalled, and is still to be waited for.
; REUSE: @between_halves: 65536 bytes
; COPY-LABEL: define {{.*}} @between_halves(
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @between_halves(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1,256" {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  ret void
}

; All waves take the barrier or none does.
; REUSE: @after_barrier_for_all: 32768 bytes
; COPY-LABEL: define {{.*}} @after_barrier_for_all(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @after_barrier_for_all(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="1,256" {
entry:
  %first = icmp ult i32 %n, 64
  br i1 %first, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The first wave is one barrier ahead.
; REUSE: @after_barrier_for_some: 65536 bytes
; COPY-LABEL: define {{.*}} @after_barrier_for_some(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @after_barrier_for_some(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1,256" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The callee's branch is uniform with this argument.
; REUSE: @callee_for_all: 32768 bytes
; COPY-LABEL: define {{.*}} @callee_for_all(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define internal void @maybe_sync(i32 %x) convergent {
entry:
  %first = icmp ult i32 %x, 64
  br i1 %first, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  ret void
}
define amdgpu_kernel void @callee_for_all(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="1,256" {
  call void @maybe_sync(i32 %n)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; With this argument it is not.
; REUSE: @callee_for_some: 65536 bytes
; COPY-LABEL: define {{.*}} @callee_for_some(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @callee_for_some(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1,256" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @maybe_sync(i32 %t)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The skipped barrier comes later in the text, but before the next trip's copy.
; REUSE: @on_the_next_trip: 65536 bytes
; COPY-LABEL: define {{.*}} @on_the_next_trip(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @on_the_next_trip(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="1,256" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  %first = icmp ult i32 %t, 64
  br i1 %first, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  %more = icmp eq i32 %n, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A new barrier would need a token of its own.
; REUSE: @convergence_tokens: 65536 bytes
; COPY-LABEL: define {{.*}} @convergence_tokens(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @convergence_tokens(ptr addrspace(1) %io) convergent "amdgpu-flat-work-group-size"="1,256" {
  %token = call token @llvm.experimental.convergence.entry()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Other callers could reach a barrier inside the callee, so reuse adds none there.
; REUSE: @phases_in_callee: 65536 bytes
define internal void @both(ptr addrspace(3) %first, ptr addrspace(3) %second, ptr addrspace(1) %io) {
  fence syncscope("workgroup") release
  call void @use(ptr addrspace(3) %first, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) %second, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @phases_in_callee(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1,256" {
  call void @both(ptr addrspace(3) @a, ptr addrspace(3) @b, ptr addrspace(1) %io)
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
