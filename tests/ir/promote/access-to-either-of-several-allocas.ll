; The slices of the three allocas are not equally aligned. Right: an access that may reach any of them claims the least
; alignment.
; RUN: cases %s --text | filecheck %s

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="256,256" }

;--- stated
; CHECK-LABEL: --- stated:
; CHECK: ptr %abc, align 4{{$}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [2 x i64] }, align 16, addrspace(5)
  %b = alloca { [4 x i32] }, align 16, addrspace(5)
  %c = alloca { [2 x i64] }, align 16, addrspace(5)
  %fa = addrspacecast ptr addrspace(5) %a to ptr
  %fb = addrspacecast ptr addrspace(5) %b to ptr
  %fc = addrspacecast ptr addrspace(5) %c to ptr
  %odd = trunc i32 %i to i1
  %ab = select i1 %odd, ptr %fa, ptr %fb
  %abc = select i1 %odd, ptr %ab, ptr %fc
  store <4 x i32> zeroinitializer, ptr %abc, align 16
  ret void
}

;--- implied
; CHECK-LABEL: --- implied:
; CHECK: ptr %abc, align 4{{$}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [2 x i64] }, align 16, addrspace(5)
  %b = alloca { [4 x i32] }, align 16, addrspace(5)
  %c = alloca { [2 x i64] }, align 16, addrspace(5)
  %fa = addrspacecast ptr addrspace(5) %a to ptr
  %fb = addrspacecast ptr addrspace(5) %b to ptr
  %fc = addrspacecast ptr addrspace(5) %c to ptr
  %odd = trunc i32 %i to i1
  %ab = select i1 %odd, ptr %fa, ptr %fb
  %abc = select i1 %odd, ptr %ab, ptr %fc
  store <4 x i32> zeroinitializer, ptr %abc
  ret void
}
