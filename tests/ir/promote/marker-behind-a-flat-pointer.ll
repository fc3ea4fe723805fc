; A callee that takes a flat pointer is not copied, so a lifetime marker in it would come to name LDS. LLVM 19 allows
; such a marker.
; RUN: ldslower %s --verify none -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @k(
; CHECK: %a = alloca
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @ends(ptr %f)
  ret void
}

define internal void @ends(ptr %p) #0 {
  call void @llvm.lifetime.end.p0(i64 4, ptr %p)
  ret void
}

declare void @llvm.lifetime.end.p0(i64, ptr)

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
