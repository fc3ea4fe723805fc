; The alloca fits neither our budget nor llc's, so there is nothing to keep llc from.
; Right: the kernel gets no guard, does not depart, and has the machine code of the input.
; RUN: ldslower %s --verify none -o %t.ll && not holds no_promotion %t.ll && same_code %s %t.ll
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca { i32, [63 x i32] }, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @tile, align 4
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 5, ptr addrspace(5) %p, align 4
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %x = load i32, ptr addrspace(5) %q, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
