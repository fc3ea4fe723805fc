; Right: only the signal and then the wait of barrier -1, which the whole work-group takes part in, part @a from @b.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --mcpu gfx1250 --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; The two halves together are a barrier.
; REUSE: @whole_group: 4096 bytes
define amdgpu_kernel void @whole_group(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Only the waves that joined a named barrier wait at it.
; REUSE: @named: 8192 bytes
define amdgpu_kernel void @named(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 1)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A wave that has signalled goes on without waiting.
; REUSE: @signal_alone: 8192 bytes
define amdgpu_kernel void @signal_alone(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Another wave may pass its wait while this one still uses @a.
; REUSE: @access_between_halves: 8192 bytes
define amdgpu_kernel void @access_between_halves(ptr addrspace(1) %io) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A wave that has left a barrier no longer keeps step with the others.
; REUSE: @leaves: 8192 bytes
define amdgpu_kernel void @leaves(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @llvm.amdgcn.s.barrier.leave(i16 0)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A wave that skips both halves stays one barrier behind.
; REUSE: @skipped_by_some: 8192 bytes
define amdgpu_kernel void @skipped_by_some(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  %wanted = icmp ult i32 %t, 64
  br i1 %wanted, label %meet, label %next
meet:
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  br label %next
next:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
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
