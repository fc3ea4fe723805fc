; Each alloca stays in scratch, for the reason given.
; RUN: cases %s --number 1 | filecheck %s

target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()

;--- escape --run 64
; CHECK-LABEL: --- escape:
; CHECK: %a stays: {{.*}}stored to memory
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %b = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  store ptr addrspace(5) %a, ptr addrspace(5) %b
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- cast-back --run 64
; CHECK-LABEL: --- cast-back:
; CHECK: %a stays: {{.*}}cast to
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %p = addrspacecast ptr addrspace(5) %a to ptr
  %q = addrspacecast ptr %p to ptr addrspace(5)
  store i32 0, ptr addrspace(5) %q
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- dynamic-lds --run 64
; CHECK-LABEL: --- dynamic-lds:
; CHECK: %a stays: {{.*}}--dynamic-lds
@dynamic = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  store volatile i8 1, ptr addrspace(3) @dynamic, align 1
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- exported --run 64
; CHECK-LABEL: --- exported:
; CHECK: %a stays: {{.*}}other modules
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @f(ptr addrspace(1) %mine, i32 %t, i32 %i)
  ret void
}

define void @f(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- recursive
; CHECK-LABEL: --- recursive:
; CHECK: %a stays: {{.*}}recursive
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @f(ptr addrspace(1) %mine, i32 %t, i32 %i)
  ret void
}

define internal void @f(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  call void @f(ptr addrspace(1) %mine, i32 %t, i32 %i)
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- colder --max-lds 1000 --run 64
; Only one fits, and that is the one in the loop.
; CHECK-LABEL: --- colder:
; CHECK: %hot at 0: slice
; CHECK: %cold stays: {{.*}}budget
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %cold = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %hot = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %cold.at = getelementptr inbounds i32, ptr addrspace(5) %cold, i32 %i
  store i32 %t, ptr addrspace(5) %cold.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cold.v = load i32, ptr addrspace(5) %cold.at
  atomicrmw add ptr addrspace(1) %mine, i32 %cold.v monotonic
  br label %loop
loop:
  %hot.at = getelementptr inbounds i32, ptr addrspace(5) %hot, i32 %i
  store i32 %t, ptr addrspace(5) %hot.at
  br i1 false, label %loop, label %end
end:
  %hot.v = load i32, ptr addrspace(5) %hot.at
  atomicrmw add ptr addrspace(1) %mine, i32 %hot.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
