; The kernel calls a library function, so llc does not know its occupancy. The figures that it has show no gain.
; Right: the table stays. With --always-lower it moves.
; RUN: ldslower %s --no-lds-in library -o - | holds 'alloca '
; RUN: ldslower %s --no-lds-in library --always-lower -o - | not holds 'alloca '

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] poison, align 4
declare void @library()

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %factors = alloca [4 x { <4 x i8> }], align 16, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @tile
  store <4 x i8> <i8 2, i8 0, i8 0, i8 0>, ptr addrspace(5) %factors, align 16
  %second = getelementptr inbounds i8, ptr addrspace(5) %factors, i32 4
  store <4 x i8> <i8 3, i8 0, i8 0, i8 0>, ptr addrspace(5) %second, align 4
  %chosen = getelementptr inbounds { <4 x i8> }, ptr addrspace(5) %factors, i32 %i
  %factor = load i8, ptr addrspace(5) %chosen, align 4
  store i8 %factor, ptr addrspace(1) %out
  call void @library()
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
