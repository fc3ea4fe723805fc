; The linker may take either body of @callee, so neither gets a slice.
; RUN: split-file-22 %s %t && ldslower %t/a.ll %t/b.ll --verify ir --out-dir %t/out && cat %t/out/*.ll | filecheck %s

; CHECK-COUNT-2: %a = alloca
;--- a.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  tail call void @callee(i32 %i)
  ret void
}
define linkonce_odr hidden void @callee(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
;--- b.ll
define linkonce_odr hidden void @callee(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
