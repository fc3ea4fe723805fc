; The first work-item of any group is out of bounds, so the guessed launch does not matter.
; RUN: not ldslower lint %s | filecheck %s
; CHECK: write{{.*}}'row'{{.*}}64 bytes{{.*}}work-item 0 {{.*}}-4 to -1{{.*}} [out-of-bounds]
target triple = "amdgcn-amd-amdhsa"
@row = internal addrspace(3) global [16 x i32] poison, align 4
define amdgpu_kernel void @k() {
  store i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @row, i32 -1)
  ret void
}
