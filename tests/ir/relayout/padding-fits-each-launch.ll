; A padding is the cheapest remap here. It fits the budget of large groups, but would cost groups of 64 occupancy.
; RUN: ldslower %s --relayout --assume-launch k=256 -v -o %t.ll 2>&1 | holds 'is remapped .4 bytes of padding'
; RUN: ldslower %s --relayout --assume-launch k=256 --assume-launch k=64 -v -o %t.ll 2>&1 | not holds 'bytes of padding'

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [32 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %t, 31
  %cell = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %row
  store volatile i32 %t, ptr addrspace(3) %cell, align 4
  %value = load volatile i32, ptr addrspace(3) %cell, align 4
  ret void
}
