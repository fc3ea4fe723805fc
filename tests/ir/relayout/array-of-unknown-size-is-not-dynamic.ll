; An array that is declared without a size is static if another module defines it, so it gets no swizzle of dynamic LDS.
; RUN: split-file-22 %s %t && ldslower %t/k.ll %t/tile.ll --mcpu gfx942 --relayout -v --out-dir %t/out 2>&1 | filecheck %s
; CHECK: @tile stays{{.*}}another module defines it

;--- k.ll
target triple = "amdgcn-amd-amdhsa"
@tile = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store volatile i32 %t, ptr addrspace(3) %row, align 4
  %x = load volatile i32, ptr addrspace(3) %row, align 4
  ret void
}

;--- tile.ll
target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global [2017 x i32] poison, align 4
