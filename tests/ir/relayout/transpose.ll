; One wave transposes a tile in two loops, with flat indices. The counters stay in their rows, so only a stride changes.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --cycles 0.1
; RUN: not holds 'shr\|div\|xor' %t.ll
; CHECK: @tile is remapped{{.*}}4 bytes{{.*}}padding{{.*}}256

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [4160 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %write

write:
  %i = phi i32 [ 0, %0 ], [ %next_i, %write ]
  %row = shl nuw nsw i32 %i, 6
  %index = add nuw nsw i32 %row, %t
  %cell = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %index
  store i32 %index, ptr addrspace(3) %cell
  %next_i = add nuw nsw i32 %i, 1
  %is_written = icmp eq i32 %next_i, 64
  br i1 %is_written, label %wait, label %write

wait:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %start = shl nuw nsw i32 %t, 6
  br label %read

read:
  %j = phi i32 [ 0, %wait ], [ %next_j, %read ]
  %from = add nuw nsw i32 %start, %j
  %source = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %from
  %value = load i32, ptr addrspace(3) %source
  %target = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %j, i32 %t
  store i32 %value, ptr addrspace(1) %target
  %next_j = add nuw nsw i32 %j, 1
  %is_read = icmp eq i32 %next_j, 64
  br i1 %is_read, label %done, label %read

done:
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
