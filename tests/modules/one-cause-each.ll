; In each kernel, one cause keeps @a and @b apart. The report must use the words after "says", and mention just the
; lines of that kernel that are marked as named.
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i8] poison, align 4
@b = internal addrspace(3) global [1024 x i8] poison, align 4

define internal void @synchronise() #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal void @both() #0 {
  store i32 1, ptr addrspace(3) @a
  store i32 2, ptr addrspace(3) @b
  ret void
}

define internal void @_ZN7library4keepEPi(ptr addrspace(3) noalias %kept) #0 {
  store i32 1, ptr addrspace(3) %kept
  ret void
}

; says: the one access
define amdgpu_kernel void @instruction(ptr addrspace(1) %out, i1 %flag) #0 {
  %either = select i1 %flag, ptr addrspace(3) @a, ptr addrspace(3) @b
  store i32 1, ptr addrspace(3) %either ; named
  call void @synchronise()
  ret void
}

; says: the one call
define amdgpu_kernel void @call(ptr addrspace(1) %out, i1 %flag) #0 {
  call void @synchronise()
  call void @both() ; named
  ret void
}

; says: under the divergent branch
define amdgpu_kernel void @branch(ptr addrspace(1) %out, i1 %flag) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %item, 0
  br i1 %first, label %then, label %end ; named
then:
  store i32 1, ptr addrspace(3) @a ; named
  store i32 2, ptr addrspace(3) @b ; named
  br label %end
end:
  ret void
}

; says: some waves may not reach
define amdgpu_kernel void @skipped_barrier(ptr addrspace(1) %out, i1 %flag) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %item, 0
  br i1 %first, label %then, label %end
then:
  call void @llvm.amdgcn.s.barrier() ; named
  br label %end
end:
  store i32 1, ptr addrspace(3) @a ; named
  call void @synchronise()
  store i32 2, ptr addrspace(3) @b ; named
  ret void
}

; says: may pass an unseen barrier
define amdgpu_kernel void @unseen_barrier(ptr addrspace(1) %out, i1 %flag) #0 {
  call void @elsewhere() ; named
  store i32 1, ptr addrspace(3) @a ; named
  call void @synchronise()
  store i32 2, ptr addrspace(3) @b ; named
  ret void
}

; says: 'a' holds a value across the access to 'b'
define amdgpu_kernel void @live(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 1, ptr addrspace(3) @a
  call void @synchronise()
  store i32 2, ptr addrspace(3) @b ; named
  call void @synchronise()
  %value = load i32, ptr addrspace(3) @a ; named
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; says: no barrier lies between the access to 'b'
define amdgpu_kernel void @no_barrier(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 2, ptr addrspace(3) @b
  call void @synchronise()
  store i32 2, ptr addrspace(3) @b ; named
  store i32 1, ptr addrspace(3) @a ; named
  ret void
}

; says: has no release fence
define amdgpu_kernel void @no_release(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 1, ptr addrspace(3) @a ; named
  call void @llvm.amdgcn.s.barrier() ; named
  fence syncscope("workgroup") acquire
  store i32 2, ptr addrspace(3) @b ; named
  ret void
}

; says: has no acquire fence
define amdgpu_kernel void @no_acquire(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 1, ptr addrspace(3) @a ; named
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier() ; named
  store i32 2, ptr addrspace(3) @b ; named
  ret void
}

; says: asynchronous copy
define amdgpu_kernel void @copy(ptr addrspace(1) %out, i1 %flag) #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @a, i32 4, i32 0, i32 0) ; named
  call void @llvm.amdgcn.s.barrier()
  store i32 2, ptr addrspace(3) @b ; named
  ret void
}

; says: stored to memory
define amdgpu_kernel void @escape(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 2, ptr addrspace(3) @b
  call void @synchronise()
  store ptr addrspace(3) @a, ptr addrspace(1) %out ; named
  ret void
}

; says: 'library::keep(int*)' takes it
define amdgpu_kernel void @mangled(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 2, ptr addrspace(3) @b
  call void @synchronise()
  call void @_ZN7library4keepEPi(ptr addrspace(3) @a)
  ret void
}

declare void @elsewhere()
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
