; Without a dispatch packet the slice index can be computed only in a kernel with a required size.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdpal"

; CHECK-LABEL: define internal void @callee(
; CHECK: %a = alloca
define internal void @callee(i32 %i) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: @required(
; CHECK: %a = getelementptr
define amdgpu_kernel void @required(ptr addrspace(1) %out, i32 %i) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @callee(i32 %i)
  ret void
}

; CHECK-LABEL: @unknown(
; CHECK: %a = alloca
define amdgpu_kernel void @unknown(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
