; Only a marker names %unused. llc moves it out of scratch, unless our guard stops it.
; Right: no scratch, even where nothing is measured.
; RUN: ldslower %s --mcpu gfx90a --verify none -o - | llc-22 -mcpu=gfx90a | filecheck %s

; CHECK: ScratchSize: 0

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
define amdgpu_kernel void @k(i32 %i) "amdgpu-flat-work-group-size"="64,64" {
  %unused = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %size = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %unused, i1 false, i1 false, i1 false)
  store volatile i32 %size, ptr addrspace(3) @tile
  ret void
}
