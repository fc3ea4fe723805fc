; llc makes plain accesses of private atomics, and then keeps these arrays in registers.
; Right: no LDS and no scratch, even where nothing is measured.
; RUN: ldslower %s --mcpu gfx90a --verify none -o - | llc-22 -mcpu=gfx90a | filecheck %s

; CHECK: ScratchSize: 0
; CHECK: LDSByteSize: 0 bytes

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) "amdgpu-flat-work-group-size"="64,64" {
  %a = alloca [3 x i16], align 2, addrspace(5)
  %b = alloca [2 x i64], align 8, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %a, i8 0, i32 6, i1 false)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %b, i8 0, i32 16, i1 false)
  %p = getelementptr inbounds i16, ptr addrspace(5) %a, i32 %i
  %x = atomicrmw add ptr addrspace(5) %p, i16 1 seq_cst, align 2
  %q = getelementptr inbounds i64, ptr addrspace(5) %b, i32 %i
  %w = zext i16 %x to i64
  %y = atomicrmw xchg ptr addrspace(5) %q, i64 %w seq_cst, align 8
  store i64 %y, ptr addrspace(1) %out
  ret void
}
