; The kernel has no variable, so llc alone puts dynamic LDS at address 0, and code may count on that alignment.
; Right: after slices of 50 times 12 bytes, it starts at the next multiple of 16.
; RUN: cases %s --dynamic-lds 256 --verify ir | filecheck %s
; CHECK: @k: 608 bytes
; CHECK: %a at 0: slice, stride 12

target triple = "amdgcn-amd-amdhsa"
@dynamic = external addrspace(3) global [0 x i8], align 1
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %at
  store ptr addrspace(3) @dynamic, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,50" }
