; Work-item 0 stores to @a in its turn only after work-item 64 has read what it stored on the trip before. Right: that
; store does not end the old value, so @a and @b stay apart.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK: @k: 600{{..}} bytes
@a = internal addrspace(3) global [30000 x i8] poison, align 4
@b = internal addrspace(3) global [30000 x i8] poison, align 4
@flag = internal addrspace(3) global [4 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %waits = icmp eq i32 %t, 0
  %reads = icmp eq i32 %t, 64
  br label %trip
trip:
  %count = phi i32 [ 0, %0 ], [ %next, %store ]
  %next = add i32 %count, 1
  %needed = select i1 %waits, i32 %next, i32 0
  br label %spin
spin:
  %seen = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") acquire, align 4
  %free = icmp uge i32 %seen, %needed
  br i1 %free, label %store, label %spin
store:
  %a.to = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %a.to
  %a.v = load i32, ptr addrspace(3) @a
  store i32 %a.v, ptr addrspace(1) %out
  %gives = select i1 %reads, i32 %next, i32 0
  atomicrmw umax ptr addrspace(3) @flag, i32 %gives syncscope("workgroup") release
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %b.to = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %b.to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %b.v = load i32, ptr addrspace(3) @b
  store i32 %b.v, ptr addrspace(1) %out
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %more = icmp ult i32 %next, %i
  br i1 %more, label %trip, label %done
done:
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
