; @a and @b share bytes because a barrier parts them in @k. Right: a new kernel without that barrier is refused.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/first.ll -v -o %t/once.ll 2>&1 | grep "@k: 1024 bytes"
; RUN: cat %t/once.ll %t/new.ll | not ldslower - -o %t/twice.ll 2>&1 | grep "another kernel"

;--- first.ll
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i8] poison, align 4
@b = internal addrspace(3) global [1024 x i8] poison, align 4

define internal void @first() #0 {
  store i8 0, ptr addrspace(3) @a
  ret void
}

define internal void @second() #0 {
  store i8 0, ptr addrspace(3) @b
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  call void @first()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @second()
  ret void
}

declare void @llvm.amdgcn.s.barrier()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- new.ll
define amdgpu_kernel void @new() #0 {
  call void @first()
  call void @second()
  ret void
}
