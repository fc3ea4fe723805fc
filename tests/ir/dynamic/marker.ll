; The marker becomes a global of its alignment: the one that exists, or one with a name that is free.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"
declare ptr addrspace(3) @ldslower.dynamic_shared_memory(i32)
@dynamic_shared_memory = global i32 0
@mine = external addrspace(3) global [0 x i32], align 16
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- two-alignments --text
; CHECK-LABEL: --- two-alignments:
; CHECK-DAG: %p = getelementptr i8, ptr addrspace(3) @mine
; CHECK-DAG: @dynamic_shared_memory.1 = external addrspace(3) global [0 x i8], align 64
define amdgpu_kernel void @j() #0 {
  %p = call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 16)
  store i8 0, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @k() #0 {
  %p = call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 64)
  store i8 0, ptr addrspace(3) %p
  ret void
}

;--- not-a-power-of-two --refused
; CHECK-LABEL: --- not-a-power-of-two:
; CHECK: power of two
define amdgpu_kernel void @k() #0 {
  %p = call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 3)
  store i8 0, ptr addrspace(3) %p
  ret void
}
