; The backend calls constructors and destructors from kernels without a frame.
; RUN: not ldslower check %s | filecheck %s
; CHECK: frame: {{.*}}constructor @start{{.*}}@x (via @start -> @touch)
; CHECK-NEXT: frame: {{.*}}destructor @stop{{.*}}@slices
; CHECK-NOT: harmless
target triple = "amdgcn-amd-amdhsa"
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]
@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}]
  [{i32, ptr, ptr} {i32 1, ptr @stop, ptr null}, {i32, ptr, ptr} {i32 1, ptr @harmless, ptr null}]
@x = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 0, i32 1}
@slices = internal addrspace(4) constant [1 x i32] [i32 0], !ldslower.table !{!0}
define void @touch() {
  store i32 1, ptr addrspace(3) @x
  ret void
}
define void @start() {
  call void @touch()
  ret void
}
define void @stop() {
  %address = load i32, ptr addrspace(4) @slices
  ret void
}
define void @harmless() {
  ret void
}
!0 = !{!"%a", !"tag", !"slice", i32 0, i32 16, i32 4, i32 0}
