; Five groups of 13107 bytes do not fit once each is rounded up to the granule.
; Right: the advised size is a whole number of granules, 12800.
; RUN: ldslower report %s | filecheck %s
; CHECK: k 14312 4 LDS free 1512 for 5
target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [14312 x i8] poison, align 4
define amdgpu_kernel void @k(i32 %i) #0 {
  %p = getelementptr i8, ptr addrspace(3) @s, i32 %i
  store volatile i8 1, ptr addrspace(3) %p
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
