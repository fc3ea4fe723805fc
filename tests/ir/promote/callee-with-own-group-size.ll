; LLVM folds work-item ids and group sizes by what the function that reads them says, also after inlining. A callee
; gets a slice only if that is true of every kernel that reaches it, and a kernel only if its two sizes agree.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define internal void @same(
; CHECK: %a = getelementptr
define internal void @same(i32 %i) #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: define internal void @other_shape(
; CHECK: %a = alloca
define internal void @other_shape(i32 %i) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: define internal void @smaller(
; CHECK: %a = alloca
define internal void @smaller(i32 %i) "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,16" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: define internal void @below_other_shape(
; CHECK: %a = alloca
define internal void @below_other_shape(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: @between(
define internal void @between(i32 %i) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  call void @below_other_shape(i32 %i)
  ret void
}

define amdgpu_kernel void @k1(ptr addrspace(1) %out, i32 %i) #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  tail call void @same(i32 %i)
  ret void
}

; CHECK-LABEL: @k2(
; CHECK: %a = getelementptr
define amdgpu_kernel void @k2(ptr addrspace(1) %out, i32 %i) #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @other_shape(i32 %i)
  ret void
}

define amdgpu_kernel void @k3(ptr addrspace(1) %out, i32 %i) #0 {
  tail call void @smaller(i32 %i)
  ret void
}

define amdgpu_kernel void @k4(ptr addrspace(1) %out, i32 %i) #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  tail call void @between(i32 %i)
  ret void
}

; CHECK-LABEL: @contradictory(
; CHECK: %a = alloca
define amdgpu_kernel void @contradictory(ptr addrspace(1) %out, i32 %i) #0 !reqd_work_group_size !{i32 128, i32 1, i32 1} {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @silent(i32 %i)
  ret void
}

; CHECK-LABEL: define internal void @silent(
; CHECK: %a = alloca
define internal void @silent(i32 %i) "target-cpu"="gfx90a" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
