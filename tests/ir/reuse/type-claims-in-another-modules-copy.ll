; @a and @b share bytes, and inline functions access them. The link may choose the other module's copies of those.
; Right: no copy still claims that an int and a float never meet, and neither does a function that only one copy calls.
; RUN: split-file-22 %s %t && ldslower %t/a.ll %t/b.ll --verify ir --out-dir %t/out -v 2>&1 | grep '@k: 4096 bytes'
; RUN: not holds 'store.*!tbaa' %t/out/a.ll %t/out/b.ll

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 4
@b = internal addrspace(3) global [1024 x float] poison, align 4
define linkonce_odr hidden void @put_int(ptr addrspace(3) %p) #0 {
  store i32 1, ptr addrspace(3) %p, !tbaa !{!1, !1, i64 0}
  ret void
}
define linkonce_odr hidden void @put_float(ptr addrspace(3) %p) #0 {
  store float 1.0, ptr addrspace(3) %p, !tbaa !{!2, !2, i64 0}
  ret void
}
define amdgpu_kernel void @k() #0 {
  call void @put_int(ptr addrspace(3) @a)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @put_float(ptr addrspace(3) @b)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
;--- b.ll
target triple = "amdgcn-amd-amdhsa"
define linkonce_odr hidden void @put_int(ptr addrspace(3) %p) #0 {
  store i32 1, ptr addrspace(3) %p, !tbaa !{!1, !1, i64 0}
  ret void
}
define linkonce_odr hidden void @put_float(ptr addrspace(3) %p) #0 {
  call void @not_inlined(ptr addrspace(3) %p)
  ret void
}
define internal void @not_inlined(ptr addrspace(3) %p) #0 {
  store float 1.0, ptr addrspace(3) %p, !tbaa !{!2, !2, i64 0}
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" }
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
