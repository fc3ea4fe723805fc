; The slices were made for 64 work-items, and the kernel has since been allowed 128.
; RUN: not ldslower check %s | filecheck %s
; RUN: sed 's/"1,128"/"1,64"/' %s | ldslower check -
; CHECK: kernel @k: record: @%a at [0, 2556)
target triple = "amdgcn-amd-amdhsa"
@0 = internal addrspace(3) global [1280 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,128" "amdgpu-lds-size"="1280" !ldslower.frame !{!0} {
  store i32 1, ptr addrspace(3) @0
  ret void
}
!0 = !{!"%a", !"tag", !"slice", i32 0, i32 16, i32 4, i32 20}
