; Phases are parted by a bare barrier, after a wait that leaves LDS out. No access relies on the second one.
; RUN: ldslower lint %s --mcpu gfx942 | filecheck %s
; CHECK: .ll:16:1: warning: {{.*}}release{{.*}}acquire{{.*}}'a'{{.*}} [unfenced-barrier]
; CHECK-NEXT: .ll:24:1: warning: {{.*}}'b'{{.*}} [unfenced-barrier]
; CHECK-NOT: warning
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1000 x i32] poison, align 16
@b = internal addrspace(3) global [1000 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="256,256" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %u = xor i32 %t, %n
  %g = getelementptr i32, ptr addrspace(1) %io, i32 %t
  %pa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %pa
  call void @llvm.amdgcn.s.waitcnt(i32 3952)
  call void @llvm.amdgcn.s.barrier()
  %qa = getelementptr i32, ptr addrspace(3) @a, i32 %u
  %x = load i32, ptr addrspace(3) %qa
  call void @llvm.amdgcn.s.waitcnt(i32 3952)
  call void @llvm.amdgcn.s.barrier()
  %pb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %x, ptr addrspace(3) %pb
  call void @llvm.amdgcn.s.waitcnt(i32 3952)
  call void @llvm.amdgcn.s.barrier()
  %qb = getelementptr i32, ptr addrspace(3) @b, i32 %u
  %y = load i32, ptr addrspace(3) %qb
  store i32 %y, ptr addrspace(1) %g
  ret void
}
; With a wait for LDS the barriers are right.
; RUN: sed 's/i32 3952/i32 49279/' %s | ldslower lint - --mcpu gfx942 | not holds unfenced
