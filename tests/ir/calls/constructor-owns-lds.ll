; LLVM's pass cannot serve the constructor once other variables have addresses.
; Right: one clear error.
; RUN: not ldslower %s -o %t.ll 2> %t.txt && holds "global constructor" %t.txt

target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@c = internal addrspace(3) global i32 poison, align 4
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
define internal void @init() #0 {
  store volatile i32 1, ptr addrspace(3) @c
  ret void
}
define amdgpu_kernel void @k() #0 {
  store volatile i32 1, ptr addrspace(3) @s
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
