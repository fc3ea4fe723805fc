; Each work-item reads a `float4` that starts at word t % 4 of its row, and claims that it is aligned. The hardware takes
; any address, so the program works. No remap may tear those reads apart.
; RUN: ldslower %s --relayout --mcpu gfx942 -o %t.ll
; RUN: emulate %t.ll --before %s --expect '32 * t + t % 4 + 3'

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr inbounds [32 x i32], ptr addrspace(1) %in, i32 %t
  %words = load <8 x i32>, ptr addrspace(1) %source, align 16
  %row = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store <8 x i32> %words, ptr addrspace(3) %row, align 16
  %column = and i32 %t, 3
  %from = getelementptr inbounds i32, ptr addrspace(3) %row, i32 %column
  %four = load <4 x i32>, ptr addrspace(3) %from, align 16
  %value = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %four)
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
