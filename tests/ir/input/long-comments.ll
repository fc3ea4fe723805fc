; The data layout is found however much comes before it, and not in a comment. llc overrides this one, and so do we.
; RUN: (yes '; target datalayout = "e"' | head -4000; cat %s) > %t.ll
; RUN: ldslower %t.ll --no-lds-in '*' --verify ir -o - | filecheck %s
; CHECK: "amdgpu-lds-size"="4"
target datalayout = "e-p3:32:32-A5-P7"
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k() addrspace(0) "target-cpu"="gfx90a" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @f()
  ret void
}
declare void @f() addrspace(0)
