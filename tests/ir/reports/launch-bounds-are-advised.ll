; A kernel allows 1,024 work-items and is launched with 64. llc reserves LDS for the arrays of all 1,024.
; The report gives llc's figures for that bound, and none where a launch does need the larger one.
; RUN: ldslower report %s --assume-launch k=32 --assume-launch k=8x8 | tr -s '\n ' ' ' | filecheck %s
; RUN: ldslower report %s --assume-launch k=64 --assume-launch k=1024 | not holds launch_bounds
; CHECK: __launch_bounds__(64) would take LDS from 24576 to 1536 bytes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) "target-cpu"="gfx942" {
  %array = alloca { i32, [20 x i8] }, addrspace(5)
  %to = getelementptr inbounds i8, ptr addrspace(5) %array, i32 %i
  store i8 1, ptr addrspace(5) %to
  %from = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %j
  %value = load i32, ptr addrspace(5) %from
  store i32 %value, ptr addrspace(1) %out
  ret void
}
