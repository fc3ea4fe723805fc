; Four words are read as one vector that claims 16 bytes of alignment, at an offset that an argument gives. The hardware
; forgives that, and the made-up arguments of the search do not show it. The read must be split.
; RUN: ldslower %s --relayout --mcpu gfx942 -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --numbers 1 --expect 't // 2 * 32 + 4'
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %halo) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr inbounds [32 x i32], ptr addrspace(1) %in, i32 %t
  %words = load <8 x i32>, ptr addrspace(1) %source, align 16
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store <8 x i32> %words, ptr addrspace(3) %own, align 16
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %row = lshr i32 %t, 1
  %window = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %row, i32 %halo
  %four = load <4 x i32>, ptr addrspace(3) %window, align 16
  %value = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %four)
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
