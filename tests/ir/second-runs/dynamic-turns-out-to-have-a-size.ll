; The first run takes @arr for dynamic LDS, and the link brings its definition.
; Right: a refusal.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll --no-lds-in '*' -o - | llvm-link-22 -S - %t/b.ll | not ldslower - -o %t/c.ll 2> %t/error && filecheck %s < %t/error

; CHECK: original modules

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@arr = external addrspace(3) global [0 x i32], align 4
declare i32 @get(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @arr, i32 %t
  store i32 %t, ptr addrspace(3) %p, align 4
  %x = call i32 @get(i32 %t)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
;--- b.ll
target triple = "amdgcn-amd-amdhsa"
@arr = addrspace(3) global [64 x i32] poison, align 4
define i32 @get(i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @arr, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
