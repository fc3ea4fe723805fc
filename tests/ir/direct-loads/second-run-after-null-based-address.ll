; The address that we give a direct-to-LDS load starts from null, but is no address by number.
; Right: a second run changes nothing.
; RUN: ldslower %s --strategy table --verify ir -o %t.ll && ldslower %t.ll --strategy table --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [128 x i32] poison, align 4
@b = internal addrspace(3) global [128 x i32] poison, align 4
@table = internal addrspace(1) global [2 x ptr] [ptr @f, ptr @g]
define internal void @leaf(ptr addrspace(3) %p) alwaysinline {
  %private = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  ret void
}
define internal void @f(ptr addrspace(1) %in) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @leaf(ptr addrspace(3) @b)
  ret void
}
define internal void @g(ptr addrspace(1) %in) {
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %in, i32 %n) "target-cpu"="gfx908" {
  %cell = getelementptr ptr, ptr addrspace(1) @table, i32 %n
  %target = load ptr, ptr addrspace(1) %cell, align 8
  call void %target(ptr addrspace(1) %in)
  ret void
}
