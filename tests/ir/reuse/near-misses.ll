; Cases that look alike, of which only some may share bytes.
; RUN: cases %s --verify ir | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i8] poison, align 4
@b = internal addrspace(3) global [1024 x i8] poison, align 4
declare i32 @llvm.amdgcn.workitem.id.x()

;--- assembly-that-is-a-comment
; CHECK-LABEL: --- assembly-that-is-a-comment:
; CHECK: @k: 1024 bytes, 0 new barriers
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void asm sideeffect "; hint", ""()
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- callee-returns-the-group-id
; CHECK-LABEL: --- callee-returns-the-group-id:
; CHECK: @k: 1024 bytes, 0 new barriers
define internal i32 @id() #0 {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %id
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %id = call i32 @id()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %then, label %else
then:
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  br label %join
else:
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  br label %join
join:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- callee-returns-the-item-id
; CHECK-LABEL: --- callee-returns-the-item-id:
; CHECK: @k: 2048 bytes, 0 new barriers
define internal i32 @id() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %id
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %id = call i32 @id()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %then, label %else
then:
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  br label %join
else:
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  br label %join
join:
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- write-before-the-signal
; CHECK-LABEL: --- write-before-the-signal:
; CHECK: @k: 1024 bytes, 0 new barriers
declare void @llvm.amdgcn.s.barrier.signal(i32)
declare void @llvm.amdgcn.s.barrier.wait(i16)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  ret void
}

attributes #0 = { "target-cpu"="gfx1200" "amdgpu-flat-work-group-size"="256,256" }

;--- write-after-the-signal
; CHECK-LABEL: --- write-after-the-signal:
; CHECK: @k: 2048 bytes, 0 new barriers
declare void @llvm.amdgcn.s.barrier.signal(i32)
declare void @llvm.amdgcn.s.barrier.wait(i16)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  ret void
}

attributes #0 = { "target-cpu"="gfx1200" "amdgpu-flat-work-group-size"="256,256" }

;--- copy-waited-for
; The operand asks for vmcnt(0).
; CHECK-LABEL: --- copy-waited-for:
; CHECK: @k: 1024 bytes, 0 new barriers
declare void @llvm.amdgcn.s.waitcnt(i32)
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3952)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- one-copy-may-remain
; The operand asks for vmcnt(1).
; CHECK-LABEL: --- one-copy-may-remain:
; CHECK: @k: 2048 bytes, 0 new barriers
declare void @llvm.amdgcn.s.waitcnt(i32)
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3953)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- wait-for-another-counter
; The operand asks for lgkmcnt(0).
; CHECK-LABEL: --- wait-for-another-counter:
; CHECK: @k: 2048 bytes, 0 new barriers
declare void @llvm.amdgcn.s.waitcnt(i32)
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 49279)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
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
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
