; A load from the implicit arguments contradicts the attribute for its offset, which differs in code object version 4.
; RUN: not ldslower check %s | filecheck %s
; RUN: sed 's/i32 600/i32 400/' %s | not ldslower check - | filecheck %s --check-prefix OLD
; CHECK: @k has "amdgpu-no-hostcall-ptr"{{.*}}offset 80 (via @k -> @read)
; CHECK-NEXT: @k has "amdgpu-no-multigrid-sync-arg"{{.*}}offset 88
; CHECK-NOT: reaches
; OLD: @k has "amdgpu-no-default-queue"{{.*}}offset 32
; OLD-NOT: reaches
target triple = "amdgcn-amd-amdhsa"
define void @read() {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %near = getelementptr i64, ptr addrspace(4) %base, i64 4
  %one = load i64, ptr addrspace(4) %near
  %far = getelementptr i8, ptr addrspace(4) %near, i64 48
  %two = load <2 x i64>, ptr addrspace(4) %far
  ret void
}
define amdgpu_kernel void @k() #0 {
  call void @read()
  ret void
}
attributes #0 = { "amdgpu-no-hostcall-ptr" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-heap-ptr" "amdgpu-no-default-queue" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
