; The allocas that llc merges, and that cost the direct-to-LDS load its scope, arrive only with a later link.
; Right: the read still waits, although the input gave it alias metadata. If that comes back, `check` says so.
; RUN: split-file-22 %s %t && ldslower %t/kernel.ll --no-lds-in '*' --verify none -o %t/lowered.ll
; RUN: llvm-link-22 -S %t/lowered.ll %t/library.ll | opt-22 -S -passes=always-inline -o %t/after.ll
; RUN: ldslower check %t/after.ll && emulate %t/after.ll --expect t

;--- kernel.ll
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 4
declare hidden void @library(i32, i32) memory(none)
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) @a, i32 4, i32 0, i32 0), !alias.scope !{!2}
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %x = load i32, ptr addrspace(3) %pa, align 4, !noalias !{!1}
  call void @library(i32 %t, i32 %x)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4, !alias.scope !{!1}
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
;--- library.ll
target triple = "amdgcn-amd-amdhsa"
define hidden void @library(i32 %t, i32 %value) alwaysinline "target-cpu"="gfx942" {
  %first = alloca [600 x i32], align 4, addrspace(5)
  %second = alloca [600 x i32], align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %first)
  %p = getelementptr inbounds i32, ptr addrspace(5) %first, i32 %t
  store volatile i32 %value, ptr addrspace(5) %p, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %first)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %second)
  %q = getelementptr inbounds i32, ptr addrspace(5) %second, i32 %t
  store volatile i32 %value, ptr addrspace(5) %q, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %second)
  ret void
}
