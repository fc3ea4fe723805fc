; @between says that groups are 64 by 1, and inlining would fold the slice index of @leaf by that. The kernel's are 8 by 8.
; Right: the alloca stays, although no module has both the kernel and that claim. With a true claim it moves.
; RUN: split-file-22 %s %t && ldslower %t/a.ll %t/b.ll --whole-program --verify ir --out-dir %t/out
; RUN: holds '%a = alloca' %t/out/b.ll
; RUN: sed -i 's/i32 64, i32 1,/i32 8, i32 8,/' %t/b.ll && ldslower %t/a.ll %t/b.ll --whole-program --verify none --out-dir %t/out
; RUN: holds '%a = getelementptr' %t/out/b.ll

;--- a.ll
define amdgpu_kernel void @k(i32 %i) #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  call void @between(i32 %i)
  ret void
}
declare hidden void @between(i32)

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
;--- b.ll
define hidden void @between(i32 %i) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  call void @leaf(i32 %i)
  ret void
}
define internal void @leaf(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
