; A missing barrier is inserted where it pays, but only if the whole group reaches it and nobody may be waiting.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- for-occupancy --run 256
; CHECK-LABEL: --- for-occupancy:
; CHECK: note: {{.*}}barrier
; CHECK: @k: 16384 bytes, 1 new barriers
@a = internal addrspace(3) global [16384 x i8] poison, align 4
@b = internal addrspace(3) global [16384 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %rb = getelementptr i32, ptr addrspace(3) @b, i32 %other
  %vb = load i32, ptr addrspace(3) %rb
  atomicrmw add ptr addrspace(1) %mine, i32 %vb monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- to-fit --run 256
; CHECK-LABEL: --- to-fit:
; CHECK: note: {{.*}}barrier
; CHECK: @k: 40000 bytes, 1 new barriers
@a = internal addrspace(3) global [40000 x i8] poison, align 4
@b = internal addrspace(3) global [40000 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %rb = getelementptr i32, ptr addrspace(3) @b, i32 %other
  %vb = load i32, ptr addrspace(3) %rb
  atomicrmw add ptr addrspace(1) %mine, i32 %vb monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- only-some-reach-it --refused
; CHECK-LABEL: --- only-some-reach-it:
; CHECK: needs 80000
@a = internal addrspace(3) global [40000 x i8] poison, align 4
@b = internal addrspace(3) global [40000 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %divergent = icmp ult i32 %t, 64
  br i1 %divergent, label %then, label %else
then:
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  br label %join
else:
  br label %join
join:
  ret void
}

;--- spin --refused
; CHECK-LABEL: --- spin:
; CHECK: needs 80000
@a = internal addrspace(3) global [40000 x i8] poison, align 4
@b = internal addrspace(3) global [40000 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  br label %spin
spin:
  %flag = load atomic i32, ptr addrspace(1) %out acquire, align 4
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %go, label %spin
go:
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %rb = getelementptr i32, ptr addrspace(3) @b, i32 %other
  %vb = load i32, ptr addrspace(3) %rb
  atomicrmw add ptr addrspace(1) %mine, i32 %vb monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- convergence-tokens
; A new barrier would need a token too.
; CHECK-LABEL: --- convergence-tokens:
; CHECK: @k: 60000 bytes, 0 new barriers
@a = internal addrspace(3) global [30000 x i8] poison, align 4
@b = internal addrspace(3) global [30000 x i8] poison, align 4
declare token @llvm.experimental.convergence.entry()

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) convergent #0 {
  %token = call token @llvm.experimental.convergence.entry()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a.to = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %a.to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier() [ "convergencectrl"(token %token) ]
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(3) @a
  store i32 %a.v, ptr addrspace(1) %out
  %b.to = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %b.to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier() [ "convergencectrl"(token %token) ]
  fence syncscope("workgroup") acquire
  %b.v = load i32, ptr addrspace(3) @b
  store i32 %b.v, ptr addrspace(1) %out
  ret void
}

declare void @llvm.amdgcn.s.barrier()
