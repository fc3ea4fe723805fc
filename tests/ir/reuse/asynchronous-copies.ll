; A copy into @a goes on in the background, and no fence waits for it. Right: @b takes the bytes of @a only after a
; wait for all copies, and then a barrier.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; The copy has landed before the barrier.
; REUSE: @waited_for: 4096 bytes
define amdgpu_kernel void @waited_for(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The copy may land in the middle of @b.
; REUSE: @not_waited_for: 8192 bytes
define amdgpu_kernel void @not_waited_for(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @sync()
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; vmcnt(1) lets the copy be outstanding.
; REUSE: @one_outstanding: 8192 bytes
define amdgpu_kernel void @one_outstanding(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 1)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; So does vmcnt(16), whose bit lies at the other end of the operand.
; REUSE: @sixteen_outstanding: 8192 bytes
define amdgpu_kernel void @sixteen_outstanding(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 16384)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Each wave waits only for its own copy, so the barrier must come second.
; REUSE: @waited_for_too_late: 8192 bytes
define amdgpu_kernel void @waited_for_too_late(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @sync()
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The other waves' copies are still under way.
; REUSE: @waited_for_by_some: 8192 bytes
define amdgpu_kernel void @waited_for_by_some(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %first = icmp ult i32 %t, 64
  br i1 %first, label %wait, label %next
wait:
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  br label %next
next:
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A copy outlives the function that starts it.
; REUSE: @started_in_callee: 8192 bytes
define internal void @start(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) %tile, i32 4, i32 0, i32 0)
  ret void
}
define amdgpu_kernel void @started_in_callee(ptr addrspace(1) %io) {
  call void @start(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; gfx1250 counts these copies separately.
; REUSE: @own_counter: 4096 bytes
define amdgpu_kernel void @own_counter(ptr addrspace(1) %io) "target-cpu"="gfx1250" {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; One copy may be outstanding.
; REUSE: @own_counter_above_zero: 8192 bytes
define amdgpu_kernel void @own_counter_above_zero(ptr addrspace(1) %io) "target-cpu"="gfx1250" {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The counter of loads does not count copies.
; REUSE: @other_counter: 8192 bytes
define amdgpu_kernel void @other_counter(ptr addrspace(1) %io) "target-cpu"="gfx1250" {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.loadcnt(i16 0)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Nor does the wait of earlier processors.
; REUSE: @older_counter: 8192 bytes
define amdgpu_kernel void @older_counter(ptr addrspace(1) %io) "target-cpu"="gfx1250" {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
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
