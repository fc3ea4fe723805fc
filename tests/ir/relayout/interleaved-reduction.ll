; The textbook reduction whose stride doubles at each step, and its conflicts with it.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --group 1024 --expect '1023 * 512 + 1024' --cycles 0.35
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [2048 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1024,1024" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %low
  %high = getelementptr i32, ptr addrspace(3) %low, i32 1024
  store i32 1, ptr addrspace(3) %high
  br label %step

step:
  %stride = phi i32 [ 1, %0 ], [ %doubled, %next ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %doubled = shl i32 %stride, 1
  %index = mul i32 %doubled, %t
  %is_active = icmp ult i32 %index, 2048
  br i1 %is_active, label %add, label %next

add:
  %left = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %index
  %right = getelementptr inbounds i32, ptr addrspace(3) %left, i32 %stride
  %x = load i32, ptr addrspace(3) %left
  %y = load i32, ptr addrspace(3) %right
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(3) %left
  br label %next

next:
  %is_done = icmp eq i32 %doubled, 2048
  br i1 %is_done, label %done, label %step

done:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %value = load i32, ptr addrspace(3) @tile
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
