; A callee's own work-group size also counts when its kernel is in another module.
; RUN: split-file-22 %s %t && ldslower %t/a.ll %t/b.ll --verify ir --out-dir %t/out && filecheck %s < %t/out/b.ll

; CHECK: %a = alloca
;--- a.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  tail call void @callee(i32 %i)
  ret void
}
declare hidden void @callee(i32)

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
;--- b.ll
define hidden void @callee(i32 %i) "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,16" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}
