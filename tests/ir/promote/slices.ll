; Where the slices of promoted allocas lie. Each kernel must give the results that it gave before.
; RUN: cases %s --run 64 --number 1 | filecheck %s

target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- one-struct --max-lds 1000 --text
; The block is part of the kernel's only struct, and llc adds nothing for the alloca that is left.
; CHECK-LABEL: --- one-struct:
; CHECK: @k: [[SIZE:[0-9]+]] bytes
; CHECK: llc: [[SIZE]] bytes
; CHECK: stays: {{.*}}budget
; CHECK: addrspace(3) global <{
; CHECK-NOT: addrspace(3) global <{
@v = internal addrspace(3) global [16 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %b = alloca { i32, i32 }, addrspace(5)
  %b.at = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  store i32 %t, ptr addrspace(5) %b.at
  %b.v = load i32, ptr addrspace(5) %b.at
  atomicrmw add ptr addrspace(1) %mine, i32 %b.v monotonic
  store volatile i8 1, ptr addrspace(3) @v, align 1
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

;--- exported --whole-program
; CHECK-LABEL: --- exported:
; CHECK: %a at 0:
; CHECK-NOT: stays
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

;--- nested-calls --strategy table
; @f and @g are never active together, but @h is active with each.
; CHECK-LABEL: --- nested-calls:
; CHECK: @k: 1536 bytes
; CHECK: %a at [[LEAF:[0-9]+]]:
; CHECK: %b at [[LEAF]]:
define internal void @f(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {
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

define internal void @g(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {
  %b = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %b.at = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  store i32 %t, ptr addrspace(5) %b.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %b.v = load i32, ptr addrspace(5) %b.at
  atomicrmw add ptr addrspace(1) %mine, i32 %b.v monotonic
  ret void
}

define internal void @h(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {
  %c = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %c.at = getelementptr inbounds i32, ptr addrspace(5) %c, i32 %i
  store i32 7, ptr addrspace(5) %c.at
  call void @f(ptr addrspace(1) %mine, i32 %t, i32 %i)
  call void @g(ptr addrspace(1) %mine, i32 %t, i32 %i)
  %c.v = load i32, ptr addrspace(5) %c.at
  atomicrmw add ptr addrspace(1) %mine, i32 %c.v monotonic
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @h(ptr addrspace(1) %mine, i32 %t, i32 %i)
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- lifetimes --strategy table --text
; The two share bytes, so their type tags must go.
; CHECK-LABEL: --- lifetimes:
; CHECK: @k: 768 bytes
; CHECK-NOT: !tbaa
declare void @llvm.lifetime.start.p5(ptr addrspace(5))
declare void @llvm.lifetime.end.p5(ptr addrspace(5))
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %b = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at, !tbaa !0
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %b)
  %b.at = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  store i32 %t, ptr addrspace(5) %b.at, !tbaa !0
  %b.v = load i32, ptr addrspace(5) %b.at
  atomicrmw add ptr addrspace(1) %mine, i32 %b.v monotonic
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %b)
  ret void
}

;--- flat-pointer-into-a-callee --text
; CHECK-LABEL: --- flat-pointer-into-a-callee:
; CHECK: scratch 0.
; CHECK: define void @put(ptr %p,
define void @put(ptr %p, i32 %v) noinline #0 {
  store i32 %v, ptr %p
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 0, ptr addrspace(5) %a.at
  %p = addrspacecast ptr addrspace(5) %a.at to ptr
  call void @put(ptr %p, i32 %t)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- private-pointer-into-a-callee --text
; CHECK-LABEL: --- private-pointer-into-a-callee:
; CHECK: scratch 0.
; CHECK: define void @put(ptr addrspace(5) %p,
define void @put(ptr addrspace(5) %p, i32 %v) noinline #0 {
  store i32 %v, ptr addrspace(5) %p
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 0, ptr addrspace(5) %a.at
  %p = bitcast ptr addrspace(5) %a.at to ptr addrspace(5)
  call void @put(ptr addrspace(5) %p, i32 %t)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- odd-stride
; Five words apart, neighbouring work-items fall in different banks.
; CHECK-LABEL: --- odd-stride:
; CHECK: %a at 0: slice, stride 20
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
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

;--- no-room-for-an-odd-stride
; CHECK-LABEL: --- no-room-for-an-odd-stride:
; CHECK: %a at 0: slice, stride 32
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [7 x i32] }, align 4, addrspace(5)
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
