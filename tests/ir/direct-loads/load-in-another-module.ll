; The load is in a library, which the link inlines. It may have been lowered with the kernel, or not at all.
; Right: the read waits for it.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/main.ll %t/library.ll --out-dir %t/o && llvm-link-22 %t/o/*.ll | opt-22 -O2 | llc-22 | filecheck %s
; RUN: not ldslower %t/main.ll -o %t/alone.ll

;--- main.ll
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [128 x i32] poison, align 4
@b = internal addrspace(3) global [128 x i32] poison, align 4
declare void @fetch(ptr addrspace(1), ptr addrspace(3))
; CHECK-LABEL: {{^}}k:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @fetch(ptr addrspace(1) %in, ptr addrspace(3) @b)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}

;--- library.ll
target triple = "amdgcn-amd-amdhsa"
define void @fetch(ptr addrspace(1) %in, ptr addrspace(3) %to) alwaysinline "target-cpu"="gfx942" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  ret void
}
