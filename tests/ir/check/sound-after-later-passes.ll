; What is sound stays so when names are stripped, and when the optimiser deletes all of @idle's uses of its struct.
; RUN: ldslower %s --strategy table --verify none -o %t.ours.ll
; RUN: opt-22 -S -passes=amdgpu-lower-module-lds -amdgpu-lower-module-lds-strategy=table %s -o %t.llvm.ll
; RUN: for x in ours llvm; do opt-22 -passes='default<O2>,strip' %t.$x.ll | ldslower check - || exit 1; done
; RUN: opt-22 -passes=strip %t.llvm.ll | ldslower check -
target triple = "amdgcn-amd-amdhsa"
@x = internal addrspace(3) global i32 poison
@y = internal addrspace(3) global i64 poison
@unread = internal addrspace(3) global i32 poison
@dynamic = external addrspace(3) global [0 x i32]
define void @f() noinline {
  store volatile i32 1, ptr addrspace(3) @x
  store volatile i32 1, ptr addrspace(3) @dynamic
  ret void
}
define amdgpu_kernel void @first() {
  store volatile i64 1, ptr addrspace(3) @y
  call void @f()
  ret void
}
define amdgpu_kernel void @second() {
  call void @f()
  ret void
}
define amdgpu_kernel void @idle() {
  %unused = load i32, ptr addrspace(3) @unread
  ret void
}
