; The code compares an alloca with null. Right: no slice lies at address 0, even if the alloca must then stay private.
; RUN: cases %s --run 64 --number 1 | filecheck %s

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- kernel-with-room
; CHECK-LABEL: --- kernel-with-room:
; CHECK: %a at {{[1-9][0-9]*}}: 
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  %null = icmp eq ptr addrspace(5) %a, null
  %flag = zext i1 %null to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}

;--- kernel-filling-the-budget
; CHECK-LABEL: --- kernel-filling-the-budget:
; CHECK-NOT: %a at 0:
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  %null = icmp eq ptr addrspace(5) %a, null
  %flag = zext i1 %null to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}

;--- callee-with-room
; CHECK-LABEL: --- callee-with-room:
; CHECK: %a at {{[1-9][0-9]*}}: 
define internal void @f(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  %null = icmp eq ptr addrspace(5) %a, null
  %flag = zext i1 %null to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- callee-filling-the-budget
; CHECK-LABEL: --- callee-filling-the-budget:
; CHECK-NOT: %a at 0:
define internal void @f(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  %null = icmp eq ptr addrspace(5) %a, null
  %flag = zext i1 %null to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}
