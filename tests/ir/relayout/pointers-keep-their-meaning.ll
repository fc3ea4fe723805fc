; A pointer walks down a column until it equals another, and its distance from the start gives the row.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect 'sum(row * row for row in range(t, 64))' --cycles 0.35
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %walk

walk:
  %cell = phi ptr addrspace(3) [ %own, %0 ], [ %next, %walk ]
  %total = phi i32 [ 0, %0 ], [ %value, %walk ]
  %here = ptrtoint ptr addrspace(3) %cell to i32
  %bytes = sub i32 %here, ptrtoint (ptr addrspace(3) @tile to i32)
  %row = lshr i32 %bytes, 7
  %found = load i32, ptr addrspace(3) %cell
  %product = mul i32 %row, %found
  %value = add i32 %total, %product
  %next = getelementptr inbounds i32, ptr addrspace(3) %cell, i32 32
  %is_done = icmp eq ptr addrspace(3) %next, getelementptr inbounds (i8, ptr addrspace(3) @tile, i32 8192)
  br i1 %is_done, label %done, label %walk

done:
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
