; Each kernel uses @a and then @b. Right: they share bytes only if a release fence, a barrier and an acquire fence lie
; between, in that order, and the fences order LDS for the whole work-group.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --no-lds-in '*' --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; The usual barrier parts the two.
; REUSE: @work_group: 4096 bytes
define amdgpu_kernel void @work_group(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A wider scope includes the work-group.
; REUSE: @agent: 4096 bytes
define amdgpu_kernel void @agent(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("agent") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("agent") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A fence that both releases and acquires serves on either side.
; REUSE: @both_ways: 4096 bytes
define amdgpu_kernel void @both_ways(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence seq_cst
  call void @llvm.amdgcn.s.barrier()
  fence acq_rel
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; These fences order nothing for other waves.
; REUSE: @wavefront: 8192 bytes
define amdgpu_kernel void @wavefront(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("wavefront") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Nor do these.
; REUSE: @single_thread: 8192 bytes
define amdgpu_kernel void @single_thread(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("singlethread") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("singlethread") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A one-as fence does not wait for LDS.
; REUSE: @one_address_space: 8192 bytes
define amdgpu_kernel void @one_address_space(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup-one-as") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup-one-as") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The accesses to @a may still be under way at the barrier.
; REUSE: @no_release: 8192 bytes
define amdgpu_kernel void @no_release(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The accesses to @b may move above the barrier.
; REUSE: @no_acquire: 8192 bytes
define amdgpu_kernel void @no_acquire(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Fences make no wave wait for another.
; REUSE: @no_barrier: 8192 bytes
define amdgpu_kernel void @no_barrier(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; An acquire does not stand in for the release.
; REUSE: @acquire_before: 8192 bytes
define amdgpu_kernel void @acquire_before(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") acquire
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A release does not stand in for the acquire.
; REUSE: @release_after: 8192 bytes
define amdgpu_kernel void @release_after(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") release
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; This barrier only constrains the scheduler.
; REUSE: @wave_barrier: 8192 bytes
define amdgpu_kernel void @wave_barrier(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The fences are marked as ordering LDS.
; REUSE: @marked_local: 4096 bytes
define amdgpu_kernel void @marked_local(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release, !mmra !0
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !0
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The fences are marked as leaving LDS out.
; REUSE: @marked_global: 8192 bytes
define amdgpu_kernel void @marked_global(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release, !mmra !1
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !1
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A tag that is not about address spaces may exempt accesses from the fence.
; REUSE: @marked_otherwise: 8192 bytes
define amdgpu_kernel void @marked_otherwise(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release, !mmra !2
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !2
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; On one path there is no barrier.
; REUSE: @skipped_by_all: 8192 bytes
define amdgpu_kernel void @skipped_by_all(ptr addrspace(1) %io, i32 %n) {
entry:
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  %wanted = icmp eq i32 %n, 0
  br i1 %wanted, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A wave that skips the first barrier stays one behind, so the second parts nothing.
; REUSE: @skipped_by_some: 8192 bytes
define amdgpu_kernel void @skipped_by_some(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  %wanted = icmp ult i32 %t, 64
  br i1 %wanted, label %meet, label %next
meet:
  call void @llvm.amdgcn.s.barrier()
  br label %next
next:
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; That holds for everything after the skipped barrier, however far on.
; REUSE: @behind_from_the_start: 8192 bytes
define amdgpu_kernel void @behind_from_the_start(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %wanted = icmp ult i32 %t, 64
  br i1 %wanted, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  call void @sync()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; OpenCL's barrier is known by its name.
; REUSE: @library_barrier: 4096 bytes
declare void @_Z7barrierj(i32) convergent
define amdgpu_kernel void @library_barrier(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @_Z7barrierj(i32 1)
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Without flags it orders no memory.
; REUSE: @library_barrier_without_flags: 8192 bytes
define amdgpu_kernel void @library_barrier_without_flags(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @_Z7barrierj(i32 0)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The link may choose another body, without the barrier.
; REUSE: @replaceable_barrier: 8192 bytes
define weak void @weak_sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
define amdgpu_kernel void @replaceable_barrier(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @weak_sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A definition of that name is the program's own, and need not be a barrier.
; REUSE: @replaceable_library_barrier: 8192 bytes
define weak void @_Z18work_group_barrierj(i32 %flags) convergent {
  ret void
}
define amdgpu_kernel void @replaceable_library_barrier(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @_Z18work_group_barrierj(i32 1)
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Alias scopes on the barrier let the optimiser move accesses across it.
; REUSE: @barrier_in_a_scope: 8192 bytes
define amdgpu_kernel void @barrier_in_a_scope(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync(), !alias.scope !3
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The callee may hold a barrier, which the other waves skip.
; REUSE: @unseen_call_by_some: 8192 bytes
declare void @unseen() convergent
define amdgpu_kernel void @unseen_call_by_some(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  %wanted = icmp ult i32 %t, 64
  br i1 %wanted, label %meet, label %next
meet:
  call void @unseen()
  br label %next
next:
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The outer call is made by all, but the inner one gets an argument that differs.
; REUSE: @skipped_in_recursion: 8192 bytes
define internal void @recurse(i32 %x) convergent {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %done = icmp eq i32 %x, 0
  br i1 %done, label %end, label %again
again:
  call void @recurse(i32 %t)
  call void @sync()
  br label %end
end:
  ret void
}
define amdgpu_kernel void @skipped_in_recursion(ptr addrspace(1) %io, i32 %n) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @recurse(i32 %n)
  call void @sync()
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

define internal void @sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

!0 = !{!"amdgpu-synchronize-as", !"local"}
!1 = !{!"amdgpu-synchronize-as", !"global"}
!2 = !{!"vulkan", !"local"}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
