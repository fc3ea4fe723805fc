; Each work-item copies a row of its own, so there is nothing to share and no barrier is added.
; RUN: ldslower %s --distribute -o - | filecheck %s

; CHECK:       {{^}}define amdgpu_kernel void @rows(
; CHECK-NOT:   barrier
; CHECK:       call void @llvm.memcpy.p3.p1.i64(
; CHECK-NEXT:  ret void

target triple = "amdgcn-amd-amdhsa"

@rows.lds = internal addrspace(3) global [64 x [32 x float]] poison, align 16

define amdgpu_kernel void @rows(ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [32 x float], ptr addrspace(1) %in, i32 %id
  %to = getelementptr [32 x float], ptr addrspace(3) @rows.lds, i32 %id
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) %to, ptr addrspace(1) %from, i64 128, i1 false)
  ret void
}

declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3), ptr addrspace(1), i64, i1)
declare i32 @llvm.amdgcn.workitem.id.x()
