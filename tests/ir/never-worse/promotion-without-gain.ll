; llc alone keeps this small table out of scratch too, so our slice for it saves nothing.
; Right: the measurement undoes the promotion, and llc makes the same code as of the input. An explicit strategy keeps it.
; RUN: ldslower %s -o %t.ll && same_code %s %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: cases %s --may-undo | filecheck %s --check-prefix=UNDONE
; RUN: cases %s --always-lower | filecheck %s --check-prefix=ASKED

; UNDONE-NOT: note
; UNDONE: llc: 5120 bytes, scratch 0.
; UNDONE: %factors stays: {{.*}}measured not to pay
; ASKED: %factors at {{[0-9]+}}: slice

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %factors = alloca [4 x { <4 x i8> }], align 16, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @tile
  store <4 x i8> <i8 2, i8 0, i8 0, i8 0>, ptr addrspace(5) %factors, align 16
  %second = getelementptr inbounds i8, ptr addrspace(5) %factors, i32 4
  store <4 x i8> <i8 3, i8 0, i8 0, i8 0>, ptr addrspace(5) %second, align 4
  %chosen = getelementptr inbounds { <4 x i8> }, ptr addrspace(5) %factors, i32 %i
  %factor = load i8, ptr addrspace(5) %chosen, align 4
  store i8 %factor, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
