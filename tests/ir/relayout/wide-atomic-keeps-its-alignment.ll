; Padding by 4 bytes would spread the words best, but an atomic of 8 bytes cannot be split or misaligned.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: execute %t.ll --expect '(t ^ 1) + 1' && holds 'atomicrmw.*align 8' %t.ll
; CHECK: @tile is remapped{{.*}}8 bytes{{.*}}padding{{.*}}128

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [65 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %old = atomicrmw add ptr addrspace(3) %own, i64 1 syncscope("workgroup") monotonic, align 8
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
