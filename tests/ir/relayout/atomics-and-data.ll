; An atomic finds its word by loaded data. The simulator cannot cost it, but it is remapped like any other access.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect '200 + (t ^ 1)' --cycles 0.35
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cell = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %row = load i32, ptr addrspace(1) %cell
  %index = shl i32 %row, 5
  %counter = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  %old = atomicrmw add ptr addrspace(3) %counter, i32 100 syncscope("workgroup") monotonic
  %sum = add i32 %old, 100
  %raised = add i32 %old, 200
  %swapped = cmpxchg ptr addrspace(3) %counter, i32 %sum, i32 %raised syncscope("workgroup") monotonic monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
