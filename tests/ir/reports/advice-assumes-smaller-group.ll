; With 768 work-items no frame gives more than 6 waves.
; Right: the report does not promise 7 for freeing bytes.
; RUN: ldslower report %s | filecheck %s
; RUN: ldslower report %s --launch k=256 | filecheck %s --check-prefix LAUNCHED
; CHECK: k 21552 6 group size -
; CHECK-NOT: reach 7
; LAUNCHED: k 21552 2 LDS free 48 for 3
target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [21552 x i8] poison, align 4
define amdgpu_kernel void @k(i32 %i) #0 {
  %p = getelementptr i8, ptr addrspace(3) @s, i32 %i
  store volatile i8 1, ptr addrspace(3) %p
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,768" }
