; llc calls constructors through pointers, so LLVM's pass takes its own kernel to reach every function in the table.
; Right: it lowers and compiles.
; RUN: ldslower %s -o %t.ll

target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@c = internal addrspace(3) global i32 poison, align 4
@g = addrspace(1) global i32 0
@vtable = addrspace(1) constant ptr @method
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
define internal void @init() #0 {
  store volatile i32 1, ptr addrspace(1) @g
  ret void
}
define internal void @method() #0 {
  store volatile i32 1, ptr addrspace(3) @c
  ret void
}
define amdgpu_kernel void @k() #0 {
  store volatile i32 1, ptr addrspace(3) @s
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
