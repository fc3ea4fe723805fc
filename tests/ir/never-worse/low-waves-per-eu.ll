; llc cannot hold this kernel to one wave, so a budget for one wave would cost it occupancy.
; Right: occupancy 5, as with llc alone, even where nothing is measured.
; RUN: ldslower %s --mcpu gfx1100 --verify none -o - | llc-22 -mcpu=gfx1100 | filecheck %s

; CHECK: Occupancy: 5

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
  %a = alloca [201 x i32], align 4, addrspace(5)
  %f = addrspacecast ptr addrspace(5) %a to ptr
  %p = getelementptr i32, ptr %f, i32 %i
  store i32 7, ptr %p
  %q = getelementptr i32, ptr %f, i32 %j
  %v = load i32, ptr %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}
