; The pair at words 31 and 32 lies across the end of a row.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect '101 + t % 32' --cycles 0.35
; RUN: not holds 'load <2 x i32>' %t.ll
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %last = getelementptr i32, ptr addrspace(3) %own, i32 31
  store i32 100, ptr addrspace(3) %last
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %row = and i32 %t, 31
  %end = getelementptr [32 x i32], ptr addrspace(3) @tile, i32 %row, i32 31
  %pair = load <2 x i32>, ptr addrspace(3) %end, align 4
  %low = extractelement <2 x i32> %pair, i32 0
  %high = extractelement <2 x i32> %pair, i32 1
  %value = add i32 %low, %high
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
