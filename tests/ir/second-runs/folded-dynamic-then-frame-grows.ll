; opt folds dynamic LDS to address 0, and a link then brings a variable.
; Right: a refusal.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll --no-lds-in '*' -o - | opt-22 -O2 | llvm-link-22 -S - %t/b.ll | not ldslower - -o %t/c.ll 2> %t/error && filecheck %s < %t/error

; CHECK: original modules

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@dyn = external addrspace(3) global [0 x i8], align 16
declare void @lib(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %b = ptrtoint ptr addrspace(3) @dyn to i32
  %b1 = add i32 %b, 63
  %b2 = and i32 %b1, -64
  %d = inttoptr i32 %b2 to ptr addrspace(3)
  %p = getelementptr i32, ptr addrspace(3) %d, i32 %t
  store volatile i32 %t, ptr addrspace(3) %p, align 4
  call void @lib(i32 %t)
  %x = load volatile i32, ptr addrspace(3) %p, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
;--- b.ll
target triple = "amdgcn-amd-amdhsa"
@own = internal addrspace(3) global [64 x i32] poison, align 4
define hidden void @lib(i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @own, i32 %t
  store volatile i32 777, ptr addrspace(3) %p, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
