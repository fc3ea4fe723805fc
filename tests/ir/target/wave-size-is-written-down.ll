; The scatter is shared out over the 64 lanes that --mcpu implies, and the module itself names no processor.
; Right: for another processor llc still makes waves of 64, and it refuses waves of 32.
; RUN: ldslower %s --mcpu gfx942 --distribute -o %t.ll && not holds 'call void @llvm.masked.scatter' %t.ll
; RUN: llc-22 -mcpu=gfx1100 %t.ll -o - | grep 'wavefront_size: 64' > /dev/null
; RUN: not llc-22 -mcpu=gfx1100 -mattr=+wavefrontsize32 %t.ll -o /dev/null

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 16

define amdgpu_kernel void @k(i32 %value) "uniform-work-group-size"="true" !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %steps = call <64 x i32> @llvm.stepvector.v64i32()
  %places = getelementptr i32, ptr addrspace(3) @a, <64 x i32> %steps
  call void @llvm.masked.scatter.v64i32.v64p3(<64 x i32> %steps, <64 x ptr addrspace(3)> align 4 %places, <64 x i1> splat (i1 true))
  ret void
}
