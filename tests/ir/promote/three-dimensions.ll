; Every work-item of a three-dimensional group has its own slice. Only an unknown shape is read from the dispatch
; packet.
; RUN: cases %s --run 4x2x3 --number 1 --text | filecheck %s

target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="24,24" }

;--- unknown-shape
; CHECK-LABEL: --- unknown-shape:
; CHECK: %a at 0: slice
; CHECK: dispatch.ptr
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %y4 = mul i32 %y, 4
  %z8 = mul i32 %z, 8
  %yz = add i32 %y4, %z8
  %all = add i32 %yz, %t
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %all, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

;--- required-shape
; CHECK-LABEL: --- required-shape:
; CHECK: %a at 0: slice
; CHECK-NOT: dispatch.ptr
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 !reqd_work_group_size !{i32 4, i32 2, i32 3} {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %y4 = mul i32 %y, 4
  %z8 = mul i32 %z, 8
  %yz = add i32 %y4, %z8
  %all = add i32 %yz, %t
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %all, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}
