; In each case @a and @b take turns, so they share their bytes. Their accesses then carry no scopes, and no marker is
; left.
; RUN: cases %s --verify ir --run 256 --text | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i8] poison, align 4
@b = internal addrspace(3) global [1024 x i8] poison, align 4
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- barrier
; CHECK-LABEL: --- barrier:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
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

;--- uniform-branch
; CHECK-LABEL: --- uniform-branch:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %uniform = icmp eq i32 %n, 3
  br i1 %uniform, label %then, label %else
then:
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  br label %join
else:
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %rb = getelementptr i32, ptr addrspace(3) @b, i32 %other
  %vb = load i32, ptr addrspace(3) %rb
  atomicrmw add ptr addrspace(1) %mine, i32 %vb monotonic
  br label %join
join:
  ret void
}

;--- barrier-on-both-uniform-sides
; CHECK-LABEL: --- barrier-on-both-uniform-sides:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %uniform = icmp eq i32 %n, 3
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  br i1 %uniform, label %then, label %else
then:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %join
else:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %join
join:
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

;--- barrier-in-a-callee
; CHECK-LABEL: --- barrier-in-a-callee:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
define internal void @sync() #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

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
  call void @sync()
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

;--- flat-pointer-in-a-callee
; CHECK-LABEL: --- flat-pointer-in-a-callee:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
define internal void @put(ptr %p) #0 {
  store i32 0, ptr %p
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %divergent = icmp ult i32 %t, 64
  br i1 %divergent, label %then, label %else
then:
  call void @put(ptr addrspacecast (ptr addrspace(3) @a to ptr))
  br label %join
else:
  br label %join
join:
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

;--- loop-that-rewrites
; CHECK-LABEL: --- loop-that-rewrites:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  br label %before
before:
  br label %loop
loop:
  %trip = phi i32 [ 0, %before ], [ %next, %latch ]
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
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %latch
latch:
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %after
after:
  ret void
}

;--- loop-with-markers
; CHECK-LABEL: --- loop-with-markers:
; CHECK: @k: 1024 bytes, 0 new barriers
; CHECK-NOT: {{!noalias|ldslower.lifetime}}
declare void @ldslower.lifetime.start(ptr addrspace(3))
declare void @ldslower.lifetime.end(ptr addrspace(3))

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  br label %before
before:
  br label %loop
loop:
  %trip = phi i32 [ 0, %before ], [ %next, %latch ]
  %moving = xor i32 %t, %trip
  call void @ldslower.lifetime.start(ptr addrspace(3) @a)
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %moving
  store i32 %t, ptr addrspace(3) %wa
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  call void @ldslower.lifetime.end(ptr addrspace(3) @a)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @ldslower.lifetime.start(ptr addrspace(3) @b)
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %moving
  store i32 %t, ptr addrspace(3) %wb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %rb = getelementptr i32, ptr addrspace(3) @b, i32 %other
  %vb = load i32, ptr addrspace(3) %rb
  atomicrmw add ptr addrspace(1) %mine, i32 %vb monotonic
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %latch
latch:
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %after
after:
  ret void
}
