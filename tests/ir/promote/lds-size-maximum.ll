; The second number of "amdgpu-lds-size" is the most that the frame may be, whoever promotes.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @none(
; CHECK: %a = alloca
define amdgpu_kernel void @none(ptr addrspace(1) %out, i32 %i) #0 "amdgpu-lds-size"="0,0" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

; CHECK-LABEL: @too_little(
; CHECK: %a = alloca
define amdgpu_kernel void @too_little(ptr addrspace(1) %out, i32 %i) #0 "amdgpu-lds-size"="0,1000" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

; CHECK-LABEL: @enough(
; CHECK: %a = getelementptr
define amdgpu_kernel void @enough(ptr addrspace(1) %out, i32 %i) #0 "amdgpu-lds-size"="0,1024" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

; CHECK-LABEL: @inlines(
; CHECK: @ldslower.no_promotion
define amdgpu_kernel void @inlines(ptr addrspace(1) %out, i32 %i) #0 "amdgpu-lds-size"="0,0" {
  tail call void @inlined(i32 %i)
  ret void
}

; CHECK-LABEL: define internal void @inlined(
; CHECK: %a = alloca
define internal void @inlined(i32 %i) alwaysinline #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
