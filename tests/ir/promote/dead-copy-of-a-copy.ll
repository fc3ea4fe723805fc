; @outer passes on its own alloca beside its parameter. Once @outer has changed in place, nothing needs the version of
; @inner in which only the second pointer is in LDS.
; RUN: ldslower %s --verify ir -o %t.ll && filecheck %s < %t.ll
; RUN: llc-19 %t.ll -o /dev/null

target triple = "amdgcn-amd-amdhsa"

; CHECK: void @inner(ptr addrspace(3) %p, ptr addrspace(3) %q)
; CHECK-NOT: @inner.lds
define internal void @inner(ptr addrspace(5) %p, ptr addrspace(5) %q) noinline #0 {
  store i32 1, ptr addrspace(5) %p
  store i32 2, ptr addrspace(5) %q
  ret void
}

define internal void @outer(ptr addrspace(5) %p) noinline #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  call void @inner(ptr addrspace(5) %p, ptr addrspace(5) %a)
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  call void @outer(ptr addrspace(5) %a)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
