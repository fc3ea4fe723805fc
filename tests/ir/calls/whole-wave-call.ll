; llvm.amdgcn.call.whole.wave is a call.
; Right: 320 bytes, as with llc alone.
; RUN: ldslower %s --mcpu gfx1200 -o %t.ll && ldslower check --mcpu gfx1200 %t.ll && holds '"amdgpu-lds-size"="320"' %t.ll

target triple = "amdgcn-amd-amdpal"
@own = internal addrspace(3) global [64 x i32] poison, align 4
@mine = internal addrspace(3) global [16 x i32] poison, align 4
define internal amdgpu_gfx_whole_wave i32 @f(i1 %active, i32 %i) noinline {
  %p = getelementptr i32, ptr addrspace(3) @own, i32 %i
  store volatile i32 1, ptr addrspace(3) %p
  ret i32 0
}
define amdgpu_kernel void @k(i32 %i) {
  store volatile i32 1, ptr addrspace(3) @mine
  %r = call i32 (ptr, ...) @llvm.amdgcn.call.whole.wave.i32.p0(ptr @f, i32 %i)
  ret void
}
declare i32 @llvm.amdgcn.call.whole.wave.i32.p0(ptr, ...)
