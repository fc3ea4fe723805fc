; No byte is left for padding, so only a swizzle serves. The accesses stay 16 bytes wide.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect '9 + (t ^ 1)' --cycles 0.35
; RUN: llc-22 -mcpu=gfx942 %t.ll -o - | holds ds_read_b128
; CHECK: @k: 65536 bytes{{.*}} @tile is remapped{{.*}}o ^

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [64 x <4 x i32>]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [64 x <4 x i32>], ptr addrspace(3) @tile, i32 %t, i32 5
  %quad = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %t, i32 0
  store <4 x i32> %quad, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [64 x <4 x i32>], ptr addrspace(3) @tile, i32 %partner, i32 5
  %found = load <4 x i32>, ptr addrspace(3) %other
  %value = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %found)
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
