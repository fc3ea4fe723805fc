; A library that ldslower is not given reads the loaded bytes with !tbaa, and brings allocas that llc merges.
; Right: the read waits, as it does with llc alone.
; RUN: split-file-22 %s %t && ldslower %t/kernel.ll --no-lds-in '*' --verify none -o %t/lowered.ll
; RUN: ldslower %t/lowered.ll --no-lds-in '*' --verify none -o - | cmp - %t/lowered.ll
; RUN: llvm-link-22 -S %t/lowered.ll %t/library.ll | opt-22 -S -passes=always-inline -o %t/after.ll
; RUN: ldslower check %t/lowered.ll %t/library.ll && emulate %t/after.ll --expect t

;--- kernel.ll
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
declare hidden i32 @library(ptr addrspace(3), i32)
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  store volatile i32 %t, ptr addrspace(3) %pb, align 4
  %g = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %x = call i32 @library(ptr addrspace(3) @a, i32 %t) alwaysinline, !annotation !{!"kept"}
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
;--- library.ll
target triple = "amdgcn-amd-amdhsa"
define hidden i32 @library(ptr addrspace(3) %tile, i32 %t) alwaysinline "target-cpu"="gfx942" {
  %first = alloca [600 x i32], align 4, addrspace(5)
  %second = alloca [600 x i32], align 4, addrspace(5)
  %at = getelementptr inbounds i32, ptr addrspace(3) %tile, i32 %t
  %value = load i32, ptr addrspace(3) %at, align 4, !tbaa !0
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %first)
  %p = getelementptr inbounds i32, ptr addrspace(5) %first, i32 %t
  store volatile i32 %value, ptr addrspace(5) %p, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %first)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %second)
  %q = getelementptr inbounds i32, ptr addrspace(5) %second, i32 %t
  store volatile i32 %value, ptr addrspace(5) %q, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %second)
  ret i32 %value
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
