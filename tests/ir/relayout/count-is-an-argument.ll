; The up-sweep of Blelloch's scan over `n` words. A large made-up `n` leaves the array, and must not hide the conflicts.
; RUN: ldslower %s --relayout --mcpu gfx942 -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --group 256 --numbers 512 --cycles 0.35
; CHECK: @sums is remapped

target triple = "amdgcn-amd-amdhsa"
@sums = internal addrspace(3) global [512 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="256,256" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i64, ptr addrspace(3) @sums, i32 %t
  store <2 x i32> <i32 1, i32 2>, ptr addrspace(3) %own, align 8
  %twice = shl nuw nsw i32 %t, 1
  %odd = or disjoint i32 %twice, 1
  br label %level
level:
  %count = phi i32 [ %n, %entry ], [ %half, %next ]
  %stride = phi i32 [ 1, %entry ], [ %longer, %next ]
  %half = lshr i32 %count, 1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %works = icmp ult i32 %t, %half
  br i1 %works, label %add, label %next
add:
  %end = mul nsw i32 %stride, %odd
  %index = add nsw i32 %end, -1
  %left = getelementptr inbounds i32, ptr addrspace(3) @sums, i32 %index
  %right = getelementptr inbounds i32, ptr addrspace(3) %left, i32 %stride
  %first = load i32, ptr addrspace(3) %left
  %second = load i32, ptr addrspace(3) %right
  %sum = add i32 %first, %second
  store i32 %sum, ptr addrspace(3) %right
  br label %next
next:
  %longer = shl i32 %stride, 1
  %goes_on = icmp ne i32 %half, 0
  br i1 %goes_on, label %level, label %done
done:
  %cell = getelementptr inbounds i32, ptr addrspace(3) @sums, i32 %t
  %value = load i32, ptr addrspace(3) %cell
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
