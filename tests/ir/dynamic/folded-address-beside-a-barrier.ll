; Once dynamic LDS is a number, the two instructions after the barrier fold. Call-site splitting would then copy the
; barrier with the call, which it does not do to the input, and the first wave would pass two.
; Right: one barrier after -O3, although no bytes are shared. A second run adds nothing.
; RUN: ldslower %s --verify ir -o %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: opt-22 -S -O3 %t.ll | filecheck %s
; CHECK: call void @llvm.amdgcn.s.barrier()
; CHECK-NOT: call void @llvm.amdgcn.s.barrier()

target triple = "amdgcn-amd-amdhsa"
@dynamic = external addrspace(3) global [0 x i32], align 4
define internal void @second(ptr addrspace(1) %out, i32 %t, i32 %offset) noinline #0 {
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %offset, ptr addrspace(1) %at
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is.first = icmp eq i32 %t, 0
  br i1 %is.first, label %first, label %join
first:
  store volatile i32 7, ptr addrspace(3) @dynamic
  br label %join
join:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %words = lshr i32 ptrtoint (ptr addrspace(3) @dynamic to i32), 2
  %offset = urem i32 %words, 7
  call void @second(ptr addrspace(1) %out, i32 %t, i32 %offset)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
