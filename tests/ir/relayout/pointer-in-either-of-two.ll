; A select may point into either variable, so both get one remap, though only @tile has conflicts of its own.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect '1000 if t == 63 else t ^ 1' --cycles 0.35
; CHECK: @spare is remapped ([[REMAP:.*]]), @tile is remapped ([[REMAP]])

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
@spare = internal addrspace(3) global [128 x i32] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %far = getelementptr i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @spare, i32 64), i32 %t
  store i32 1000, ptr addrspace(3) %far
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %is_last = icmp eq i32 %t, 63
  %spare = getelementptr i32, ptr addrspace(3) @spare, i32 100
  %either = select i1 %is_last, ptr addrspace(3) %spare, ptr addrspace(3) %other
  %value = load i32, ptr addrspace(3) %either
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
