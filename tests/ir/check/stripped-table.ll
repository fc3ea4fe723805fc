; A table is known by its metadata, whatever its name.
; RUN: ldslower check %s
; RUN: sed 's/\[i32 4\]/[i32 0]/' %s | not ldslower check - | filecheck %s
; CHECK: kernel @k: cell: the cell of @v (via @k -> @get) for id 0 holds 0, but it should hold 4
target triple = "amdgcn-amd-amdhsa"
@0 = internal addrspace(3) global [2 x i32] poison, !absolute_symbol !{i32 0, i32 1}
@1 = internal addrspace(4) externally_initialized constant [1 x i32] [i32 4], !ldslower.table !{!0}
define i32 @get() {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %cell = getelementptr i32, ptr addrspace(4) @1, i32 %id
  %address = load i32, ptr addrspace(4) %cell
  ret i32 %address
}
define amdgpu_kernel void @k() "amdgpu-lds-size"="8" !llvm.amdgcn.lds.kernel.id !{i32 0} !ldslower.frame !{!0} {
  store i32 1, ptr addrspace(3) @0
  call i32 @get()
  ret void
}
!0 = !{!"v", !"tag", !"variable", i32 4, i32 4, i32 4, i32 0}
