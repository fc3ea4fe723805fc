; LLVM declares an intrinsic on its first use.
; Right: with --distribute the copy is shared out, as it is when the declaration is there.
; RUN: ldslower %s --distribute -o - | filecheck %s

; CHECK-NOT: llvm.memcpy
; CHECK: s.barrier
; CHECK-NOT: llvm.memcpy

target triple = "amdgcn-amd-amdhsa"
@t = internal addrspace(3) global [4096 x i8] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 4 @t, ptr addrspace(1) align 4 %in, i32 4096, i1 false)
  ret void
}
