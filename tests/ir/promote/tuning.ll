; --tune uses the LDS that the registers leave free, and no other.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- many-registers-untuned
; CHECK-LABEL: --- many-registers-untuned:
; CHECK: scratch {{[1-9]}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [21 x i32] }, align 4, addrspace(5)
  call void asm sideeffect "", "~{v255}"()
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

;--- many-registers --tune
; CHECK-LABEL: --- many-registers:
; CHECK: scratch 0.
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [21 x i32] }, align 4, addrspace(5)
  call void asm sideeffect "", "~{v255}"()
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

;--- few-registers --tune
; CHECK-LABEL: --- few-registers:
; CHECK: @k: 0 bytes
; CHECK: scratch {{[1-9]}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [21 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}
