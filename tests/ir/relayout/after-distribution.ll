; A copy of the whole tile is too long to be split. Once the group shares it, each of its pieces can be remapped.
; RUN: ldslower %s --relayout --distribute --mcpu gfx942 -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --expect '32 * t'
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @tile, ptr addrspace(1) %in, i32 8192, i1 false)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  %value = load i32, ptr addrspace(3) %own
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
