; The kernel holds nothing but slices, and no kernel reaches the direct-to-LDS load.
; Right: a second run changes nothing.
; RUN: ldslower %s --verify ir -o %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 4
define internal void @f(ptr addrspace(1) %in) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" {
  %private = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %written = getelementptr inbounds i32, ptr addrspace(5) %private, i32 %i
  store i32 %i, ptr addrspace(5) %written, align 4
  %read = getelementptr inbounds i32, ptr addrspace(5) %private, i32 %j
  %x = load i32, ptr addrspace(5) %read, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}
