; @small is launched with 48000 dynamic bytes and @large with 2000.
; Right: each fits with its own size, and one figure for both is refused.
; RUN: ldslower %s --mcpu gfx1031 --dynamic-lds small=48000 --dynamic-lds large=2000 -o %t.ll
; RUN: ldslower %s --mcpu gfx1031 --dynamic-lds 48000 --dynamic-lds 'l*=2000' --verify none -o - | cmp - %t.ll
; RUN: not ldslower %s --mcpu gfx1031 --dynamic-lds 48000 -o %t.ll 2>&1 | holds '@large needs 88000 bytes'

target triple = "amdgcn-amd-amdhsa"
@rest = external addrspace(3) global [0 x i8], align 16
@small.fixed = internal addrspace(3) global [1024 x i8] poison, align 16
define amdgpu_kernel void @small(i32 %i) "amdgpu-flat-work-group-size"="256,256" {
  %p = getelementptr i8, ptr addrspace(3) @small.fixed, i32 %i
  store volatile i8 1, ptr addrspace(3) %p
  %q = getelementptr i8, ptr addrspace(3) @rest, i32 %i
  store volatile i8 1, ptr addrspace(3) %q
  ret void
}
@large.fixed = internal addrspace(3) global [40000 x i8] poison, align 16
define amdgpu_kernel void @large(i32 %i) "amdgpu-flat-work-group-size"="256,256" {
  %p = getelementptr i8, ptr addrspace(3) @large.fixed, i32 %i
  store volatile i8 1, ptr addrspace(3) %p
  %q = getelementptr i8, ptr addrspace(3) @rest, i32 %i
  store volatile i8 1, ptr addrspace(3) %q
  ret void
}
