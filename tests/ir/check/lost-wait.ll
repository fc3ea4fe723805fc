; An access under our scopes waits only for direct-to-LDS loads that have a scope, also once a callee is inlined.
; RUN: not ldslower check %s | filecheck %s
; CHECK-NOT: sound
; CHECK: kernel @beside: wait: a direct-to-LDS load in @beside has no alias scope
; CHECK-NEXT: kernel @calls: wait: {{.*}} @read
; CHECK-NOT: sound
target triple = "amdgcn-amd-amdhsa"
@both = internal addrspace(3) global [128 x i32] poison, !absolute_symbol !{i32 0, i32 1}
@dynamic = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @sound_with_scope(ptr addrspace(1) %in) "amdgpu-lds-size"="512" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @both, i32 4, i32 0, i32 0), !alias.scope !{!1}
  %v = load i32, ptr addrspace(3) @both, !alias.scope !{!1}, !noalias !{!2}
  ret void
}
define amdgpu_kernel void @sound_elsewhere(ptr addrspace(1) %in) "amdgpu-lds-size"="512" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @dynamic, i32 4, i32 0, i32 0)
  %v = load i32, ptr addrspace(3) @both, !alias.scope !{!1}, !noalias !{!2}
  ret void
}
define amdgpu_kernel void @sound_without_scopes(ptr addrspace(1) %in) "amdgpu-lds-size"="512" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @both, i32 4, i32 0, i32 0)
  %v = load i32, ptr addrspace(3) @both
  ret void
}
define amdgpu_kernel void @beside(ptr addrspace(1) %in) "amdgpu-lds-size"="512" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @both, i32 4, i32 0, i32 0)
  %v = load i32, ptr addrspace(3) @both, !alias.scope !{!1}, !noalias !{!2}
  ret void
}
define amdgpu_kernel void @calls(ptr addrspace(1) %in) "amdgpu-lds-size"="512" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @both, i32 4, i32 0, i32 0)
  call void @read()
  ret void
}
define void @read() {
  %v = load i32, ptr addrspace(3) @both, !alias.scope !{!1}, !noalias !{!2}
  ret void
}
!0 = distinct !{!0, !"llvm.amdgcn.kernel.k.lds"}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
