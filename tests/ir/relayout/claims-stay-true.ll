; The accesses claim 16 bytes of alignment, and that they are apart. The harness holds the output to its claims.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect 't ^ 1' --cycles 0.35
; RUN: execute %t.ll --expect 't ^ 1' && opt-22 -O2 -S %t.ll -o %t.opt.ll && execute %t.opt.ll --expect 't ^ 1'
; RUN: holds '%value = load .* align 4, !noalias' %t.ll
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own, align 16
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %second = getelementptr inbounds i32, ptr addrspace(3) %other, i32 1
  store i32 7, ptr addrspace(3) %second, align 4, !alias.scope !0
  %value = load i32, ptr addrspace(3) %other, align 16, !noalias !0
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
