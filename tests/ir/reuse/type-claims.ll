; @a holds integers and @b floats, and !tbaa says that such accesses never meet. Right: once the two share bytes, no
; access to them keeps that claim, however it comes by its address. Other accesses keep theirs.
; RUN: ldslower %s --verify none -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; CHECK: define
; CHECK-NOT: !tbaa
; CHECK: store i32 0,
; CHECK-NOT: !tbaa
; CHECK: store i32 6,
; CHECK-SAME: !tbaa
; CHECK: "amdgpu-lds-size"="4096"
@other_name = internal alias [1024 x i32], ptr addrspace(3) @a
define internal void @inner(ptr addrspace(3) %tile) {
  store i32 0, ptr addrspace(3) %tile, !tbaa !0
  ret void
}
define internal void @outer(ptr addrspace(3) %tile) {
  call void @inner(ptr addrspace(3) %tile)
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %io) {
  store i32 1, ptr addrspace(3) @a, !tbaa !0
  %flat = addrspacecast ptr addrspace(3) @a to ptr
  store i32 2, ptr %flat, !tbaa !0
  store i32 3, ptr addrspace(3) @other_name, !tbaa !0
  call void @outer(ptr addrspace(3) @a)
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 4, i32 4, i1 false), !tbaa !0
  call void @sync()
  store float 5.0, ptr addrspace(3) @b, !tbaa !1
  store i32 6, ptr addrspace(1) %io, !tbaa !0
  ret void
}

define internal void @sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"root"}
