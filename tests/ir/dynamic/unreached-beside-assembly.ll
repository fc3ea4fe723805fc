; LLVM's pass takes inline assembly for a call of anything, and so reaches the dynamic LDS.
; Right: it lowers and compiles.
; RUN: ldslower %s -o %t.ll

target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@dyn = external addrspace(3) global [0 x i32], align 4
@vtable = addrspace(1) constant ptr @method
define internal void @method() #0 {
  store volatile i32 1, ptr addrspace(3) @dyn
  ret void
}
define void @f() noinline #0 {
  store volatile i32 1, ptr addrspace(3) @s
  ret void
}
define amdgpu_kernel void @k() #0 {
  call void @f()
  call void asm sideeffect "s_nop 0", ""()
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
