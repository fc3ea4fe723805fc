; A link merges the symbols for dynamic LDS of two internal kernels of one name.
; Right: the second kernel still finds its own at 512.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --out-dir %t/o && llvm-link-22 %t/o/a.ll %t/o/b.ll | opt-22 -O2 -S -o %t/c.ll && execute %t/c.ll --kernel k.1 --group 1 --dynamic 320 --expect 512
; RUN: emulate %t/c.ll --kernel k.1 --group 1 --dynamic 320 --expect 512

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@dyn = external addrspace(3) global [0 x i32], align 4
@other_name = external addrspace(3) global [0 x i8], align 4
@handle_a = addrspace(1) global ptr @k
define internal amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store volatile i32 1, ptr addrspace(3) @s
  store volatile i32 1, ptr addrspace(3) @other_name
  %b = ptrtoint ptr addrspace(3) @dyn to i32
  %b1 = add i32 %b, 63
  %b2 = and i32 %b1, -64
  store i32 %b2, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
;--- b.ll
target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [128 x i32] poison, align 4
@dyn = external addrspace(3) global [0 x i32], align 4
@other_name = external addrspace(3) global [0 x i8], align 4
@handle_b = addrspace(1) global ptr @k
define internal amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store volatile i32 1, ptr addrspace(3) @s
  store volatile i32 1, ptr addrspace(3) @other_name
  %b = ptrtoint ptr addrspace(3) @dyn to i32
  %b1 = add i32 %b, 63
  %b2 = and i32 %b1, -64
  store i32 %b2, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
