; Each kernel starts with something that may wait for other waves, without a loop in sight. Right: unless it is known
; not to, neither pass adds a barrier after it. So the kernel keeps 65536 bytes, and --distribute leaves its copy
; alone. Otherwise a new barrier halves the bytes and the copy is shared out.
; RUN: ldslower %s --no-lds-in '*' --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --no-lds-in '*' --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [8192 x i32] poison, align 16
@b = internal addrspace(3) global [8192 x i32] poison, align 16

; It touches no memory and returns.
; REUSE: @pure: 32768 bytes
; COPY-LABEL: define {{.*}} @pure(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
declare void @pure_callee() memory(none) willreturn
define amdgpu_kernel void @pure(ptr addrspace(1) %io) {
  call void @pure_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It does not synchronise, and it returns. It may read a flag, but only reuse takes that for a wait even outside a
; loop.
; REUSE: @promises_not_to_wait: 65536 bytes
; COPY-LABEL: define {{.*}} @promises_not_to_wait(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
declare void @promises_not_to_wait_callee() nosync willreturn
define amdgpu_kernel void @promises_not_to_wait(ptr addrspace(1) %io) {
  call void @promises_not_to_wait_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It may do anything.
; REUSE: @no_promise: 65536 bytes
; COPY-LABEL: define {{.*}} @no_promise(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @no_promise_callee()
define amdgpu_kernel void @no_promise(ptr addrspace(1) %io) {
  call void @no_promise_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A relaxed spin is nosync, but is not sure to return.
; REUSE: @may_not_return: 65536 bytes
; COPY-LABEL: define {{.*}} @may_not_return(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @may_not_return_callee() nosync
define amdgpu_kernel void @may_not_return(ptr addrspace(1) %io) {
  call void @may_not_return_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Reading is enough for a spin.
; REUSE: @only_reads: 65536 bytes
; COPY-LABEL: define {{.*}} @only_reads(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @only_reads_callee() memory(read)
define amdgpu_kernel void @only_reads(ptr addrspace(1) %io) {
  call void @only_reads_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It returns, but perhaps only after a barrier.
; REUSE: @may_synchronise: 65536 bytes
; COPY-LABEL: define {{.*}} @may_synchronise(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @may_synchronise_callee() willreturn
define amdgpu_kernel void @may_synchronise(ptr addrspace(1) %io) {
  call void @may_synchronise_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A barrier without fences is nosync.
; REUSE: @convergent: 65536 bytes
; COPY-LABEL: define {{.*}} @convergent(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @convergent_callee() convergent nosync willreturn
define amdgpu_kernel void @convergent(ptr addrspace(1) %io) {
  call void @convergent_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The link may choose another body.
; REUSE: @replaceable: 65536 bytes
; COPY-LABEL: define {{.*}} @replaceable(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define weak void @weak_nothing() {
  ret void
}
define amdgpu_kernel void @replaceable(ptr addrspace(1) %io) {
  call void @weak_nothing()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The callee is not known.
; REUSE: @indirect: 65536 bytes
; COPY-LABEL: define {{.*}} @indirect(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @indirect(ptr addrspace(1) %io, ptr %callee) {
  call void %callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A known callee calls an unseen one.
; REUSE: @unseen_in_callee: 65536 bytes
; COPY-LABEL: define {{.*}} @unseen_in_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @wrapper() {
  call void @may_not_return_callee()
  ret void
}
define amdgpu_kernel void @unseen_in_callee(ptr addrspace(1) %io) {
  call void @wrapper()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The wave sleeps until another one raises the semaphore.
; REUSE: @semaphore: 65536 bytes
; COPY-LABEL: define {{.*}} @semaphore(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @semaphore(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.ds.gws.sema.p(i32 0)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The wave sleeps until another one writes.
; REUSE: @monitor_sleep: 65536 bytes
; COPY-LABEL: define {{.*}} @monitor_sleep(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @monitor_sleep(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.s.monitor.sleep(i16 0)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; An intrinsic that is not in the table gets the worst answer.
; REUSE: @unknown_intrinsic: 65536 bytes
; COPY-LABEL: define {{.*}} @unknown_intrinsic(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @llvm.amdgcn.not.invented.yet()
define amdgpu_kernel void @unknown_intrinsic(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.not.invented.yet()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The assembly may halt the wave.
; REUSE: @assembly_with_effects: 65536 bytes
; COPY-LABEL: define {{.*}} @assembly_with_effects(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @assembly_with_effects(ptr addrspace(1) %io) {
  call void asm sideeffect "s_sethalt 1", ""()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It may read and write anything.
; REUSE: @assembly_that_clobbers_memory: 65536 bytes
; COPY-LABEL: define {{.*}} @assembly_that_clobbers_memory(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @assembly_that_clobbers_memory(ptr addrspace(1) %io) {
  call void asm "s_nop 0", "~{memory}"()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It is a barrier, although it does not admit to effects.
; REUSE: @assembly_with_a_barrier: 65536 bytes
; COPY-LABEL: define {{.*}} @assembly_with_a_barrier(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @assembly_with_a_barrier(ptr addrspace(1) %io) {
  call void asm "s_barrier", ""()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It only gives a value. That may have been read from a flag, but only reuse takes it for a wait even outside a loop.
; REUSE: @assembly_that_computes: 65536 bytes
; COPY-LABEL: define {{.*}} @assembly_that_computes(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @assembly_that_computes(ptr addrspace(1) %io) {
  %x = call i32 asm "v_mov_b32 $0, 1", "=v"()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It touches no memory, but may be a barrier that waits for ever.
; REUSE: @barrier_without_memory: 65536 bytes
; COPY-LABEL: define {{.*}} @barrier_without_memory(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @barrier_without_memory_callee() convergent memory(none)
define amdgpu_kernel void @barrier_without_memory(ptr addrspace(1) %io) {
  call void @barrier_without_memory_callee()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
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
