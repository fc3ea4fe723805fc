; Wave 1 waits in a callee, whose result also ends a loop, until wave 0 stores the flag after the memset.
; Right: no barrier is added, and the kernel ends.
; RUN: ldslower %s --distribute -o %t.ll && not holds s.barrier %t.ll && execute %t.ll --group 128 --expect 0

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
@a = internal addrspace(3) global [256 x i32] poison, align 16
define internal i32 @wait_then_count(ptr addrspace(1) %flag, ptr addrspace(1) %in, ptr addrspace(1) %o, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %consumer = icmp uge i32 %t, 64
  br i1 %consumer, label %spin, label %done
spin:
  %f = load atomic i32, ptr addrspace(1) %flag syncscope("workgroup") acquire, align 4
  %zero = icmp eq i32 %f, 0
  br i1 %zero, label %spin, label %done
done:
  %v = load i32, ptr addrspace(1) %in, align 4
  %p = getelementptr i32, ptr addrspace(1) %o, i32 %t
  store i32 %v, ptr addrspace(1) %p, align 4
  ret i32 %n
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %flag = getelementptr i32, ptr addrspace(1) %out, i32 512
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %count = call i32 @wait_then_count(ptr addrspace(1) %flag, ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %work
work:
  call void @llvm.memset.p3.i32(ptr addrspace(3) align 16 @a, i8 0, i32 1024, i1 false)
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}
