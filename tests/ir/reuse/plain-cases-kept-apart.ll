; Each case differs in one way from two variables that take turns. Right: they stay apart, for the reason given.
; RUN: cases %s --no-lds-in '*' --verify none | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i8] poison, align 4
@b = internal addrspace(3) global [1024 x i8] poison, align 4
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- no-barrier
; CHECK-LABEL: --- no-barrier:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- no-fences
; CHECK-LABEL: --- no-fences:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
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
  call void @llvm.amdgcn.s.barrier()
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- no-acquire
; CHECK-LABEL: --- no-acquire:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- fence-for-global-memory
; CHECK-LABEL: --- fence-for-global-memory:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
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
  fence syncscope("workgroup") release, !mmra !{!"amdgpu-synchronize-as", !"global"}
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- wave-barrier
; CHECK-LABEL: --- wave-barrier:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
declare void @llvm.amdgcn.wave.barrier()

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
  call void @llvm.amdgcn.wave.barrier()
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- scheduling-barrier
; CHECK-LABEL: --- scheduling-barrier:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
declare void @llvm.amdgcn.sched.barrier(i32)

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
  call void @llvm.amdgcn.sched.barrier(i32 0)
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- conditional-barrier
; CHECK-LABEL: --- conditional-barrier:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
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

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- late-read
; CHECK-LABEL: --- late-read:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}still needed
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
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ra2 = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va2 = load i32, ptr addrspace(3) %ra2
  atomicrmw add ptr addrspace(1) %mine, i32 %va2 monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- divergent-branch
; CHECK-LABEL: --- divergent-branch:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}together
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %divergent = icmp ult i32 %t, 64
  br i1 %divergent, label %then, label %else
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

declare i32 @llvm.amdgcn.workitem.id.x()

;--- skewed-waves
; CHECK-LABEL: --- skewed-waves:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}some waves
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %divergent = icmp ult i32 %t, 64
  br i1 %divergent, label %then, label %else
then:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %join
else:
  br label %join
join:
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- unseen-call
; CHECK-LABEL: --- unseen-call:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}some waves
declare void @elsewhere()

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void @elsewhere()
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- loop-without-a-closing-barrier
; CHECK-LABEL: --- loop-without-a-closing-barrier:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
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
  br label %latch
latch:
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %after
after:
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- loop-that-moves
; CHECK-LABEL: --- loop-that-moves:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}still needed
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
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %moving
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

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- loop-that-reads-first
; CHECK-LABEL: --- loop-that-reads-first:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}still needed
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  br label %before
before:
  br label %loop
loop:
  %trip = phi i32 [ 0, %before ], [ %next, %latch ]
  %ra = getelementptr i32, ptr addrspace(3) @a, i32 %other
  %va = load i32, ptr addrspace(3) %ra
  atomicrmw add ptr addrspace(1) %mine, i32 %va monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %wa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %wa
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

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- escape
; CHECK-LABEL: --- escape:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}stored to memory
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store ptr addrspace(3) @a, ptr addrspace(1) %out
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- integer
; CHECK-LABEL: --- integer:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}integer
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %i = ptrtoint ptr addrspace(3) @a to i32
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- comparison
; CHECK-LABEL: --- comparison:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}compared
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %same = icmp eq ptr addrspace(3) @a, @b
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- volatile
; CHECK-LABEL: --- volatile:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}volatile
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store volatile i8 0, ptr addrspace(3) @a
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- assembly
; CHECK-LABEL: --- assembly:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}assembly
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 255
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void asm sideeffect "", "~{memory}"()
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
declare i32 @llvm.amdgcn.workitem.id.x()

;--- select
; CHECK-LABEL: --- select:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}together
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %uniform = icmp eq i32 %n, 3
  %p = select i1 %uniform, ptr addrspace(3) @a, ptr addrspace(3) @b
  store i8 0, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare void @llvm.amdgcn.s.barrier()

;--- copy-in-flight
; CHECK-LABEL: --- copy-in-flight:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}no barrier
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %wb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %wb
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- turned-off --no-overlay
; CHECK-LABEL: --- turned-off:
; CHECK: @k: 2048 bytes, 0 new barriers
; CHECK: a apart from b: {{.*}}turned off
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

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

;--- indirect-call
; The callee may write @a after @b has taken over.
; CHECK-LABEL: --- indirect-call:
; CHECK: @k: 2048 bytes, 0 new barriers
define internal void @late() #0 {
  store i8 0, ptr addrspace(3) @a
  ret void
}

@slot = addrspace(1) global ptr @late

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
  %f = load ptr, ptr addrspace(1) @slot
  call void %f()
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
