; A slice needs the dispatch pointer, and a callee's also the kernel's id. They must not push a hidden argument out of
; the user registers, or llc fails.
; RUN: ldslower %s --always-lower -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define internal void @callee(
; CHECK: %a = alloca
define internal void @callee(i32 %i) noinline #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: @full(
; CHECK: %a = alloca
define amdgpu_kernel void @full(ptr addrspace(1) inreg %out, i64 inreg %s0, i64 inreg %s1, i64 inreg %s2, i32 inreg %i, i32 inreg %j,
    i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_x, i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_y,
    i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_z) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store i32 %_hidden_block_count_z, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @full_with_callee(
define amdgpu_kernel void @full_with_callee(ptr addrspace(1) inreg %out, i64 inreg %s0, i64 inreg %s1, i64 inreg %s2, i32 inreg %i, i32 inreg %j,
    i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_x, i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_y,
    i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_z) #0 {
  call void @callee(i32 %i)
  store i32 %_hidden_block_count_z, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @with_room(
; CHECK: %a = getelementptr
define amdgpu_kernel void @with_room(ptr addrspace(1) inreg %out, i32 inreg %i, i32 inreg %j, i32 inreg "amdgpu-hidden-argument" %_hidden_block_count_x) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store i32 %_hidden_block_count_x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-lds-kernel-id" }
