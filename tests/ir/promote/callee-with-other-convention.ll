; A function of a graphics calling convention is not given the work-item ids, so it cannot find a slice.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: amdgpu_gfx void @callee(
; CHECK: %a = alloca
define internal amdgpu_gfx void @callee(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  call amdgpu_gfx void @callee(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
