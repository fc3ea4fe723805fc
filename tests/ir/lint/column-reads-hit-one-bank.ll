; A 32 by 32 tile of floats is written by rows and read by columns. The advised padding mends it.
; RUN: ldslower lint %s --mcpu gfx90a | filecheck %s
; RUN: sed 's/32 x float/33 x float/' %s | ldslower lint - --mcpu gfx90a --format json | filecheck %s --check-prefix CLEAN
; CHECK: .ll:19:1: warning: {{.*}}4-byte read{{.*}}'tile'{{.*}}32-way{{.*}}gfx90a
; CHECK-SAME: 97%{{.*}} 33{{.*}} [bank-conflict]
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1024,1024" !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %g = getelementptr [32 x float], ptr addrspace(1) %io, i32 %y, i32 %x
  %v = load float, ptr addrspace(1) %g
  %p = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 %x
  store float %v, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %q = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @tile, i32 0, i32 %x, i32 %y
  %w = load float, ptr addrspace(3) %q
  store float %w, ptr addrspace(1) %g
  ret void
}
!0 = !{i32 32, i32 32, i32 1}
; CLEAN: "findings": []
; CLEAN: "coverage": 1.0
