; What ldslower does not promote is left to llc, as far as that is safe.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"

;--- inlined-exported-callee
; CHECK-LABEL: --- inlined-exported-callee:
; CHECK: scratch 0.
define linkonce_odr void @f(ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="256,256" }

;--- inlined-sret-callee
; CHECK-LABEL: --- inlined-sret-callee:
; CHECK: scratch 0.
define internal void @f(ptr addrspace(5) sret({ [8 x i32] }) %a, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) sret({ [8 x i32] }) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="256,256" }

;--- over-the-limit --no-promote --max-lds 256
; CHECK-LABEL: --- over-the-limit:
; CHECK: llc: 0 bytes
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="256,256" }

;--- turned-off --no-promote --run 64 --number 1
; CHECK-LABEL: --- turned-off:
; CHECK: @k: 0 bytes
; CHECK: llc: 768 bytes
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- registers-array --run 64 --number 1
; CHECK-LABEL: --- registers-array:
; CHECK: scratch 0.
; CHECK: %a stays: {{.*}}registers
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca [8 x i32], addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- registers-nested --run 64 --number 1
; CHECK-LABEL: --- registers-nested:
; CHECK: scratch 0.
; CHECK: %a stays: {{.*}}registers
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca [2 x [4 x float]], addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- registers-largest --run 64 --number 1
; CHECK-LABEL: --- registers-largest:
; CHECK: scratch 0.
; CHECK: %a stays: {{.*}}registers
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca [32 x i32], addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- registers-vector --run 64 --number 1
; CHECK-LABEL: --- registers-vector:
; CHECK: scratch 0.
; CHECK: %a stays: {{.*}}registers
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca <4 x i32>, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
