; The kernel has a direct-to-LDS load, an alloca that is promoted and one that stays.
; Right: the read waits, and a second run finds nothing left to change.
; RUN: cases %s --verify ir --text | filecheck %s
; CHECK: %small at {{[0-9]+}}: slice
; CHECK: call void @llvm.amdgcn.s.waitcnt
; CHECK-NEXT: %x = load

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %i) #0 {
  %small = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %large = alloca [600 x i32], align 4, addrspace(5)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) @a, align 4, !tbaa !0
  %p = getelementptr inbounds i32, ptr addrspace(5) %small, i32 %i
  store i32 %x, ptr addrspace(5) %p, align 4, !tbaa !0
  %y = load i32, ptr addrspace(5) %small, align 4, !tbaa !0
  %q = getelementptr inbounds i32, ptr addrspace(5) %large, i32 %i
  store volatile i32 %y, ptr addrspace(5) %q, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
