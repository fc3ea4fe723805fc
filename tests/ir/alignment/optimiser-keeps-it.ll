; opt would raise the alignment of the struct at address 4 for the vector store. Right: it cannot.
; RUN: ldslower %s --strategy table -o - | opt-22 -O2 -S | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK: kernel.k.lds = {{.*}}align 4, !absolute_symbol
@pin = internal addrspace(3) global [4 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [16 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @pin, align 1
  store volatile <4 x i32> zeroinitializer, ptr addrspace(3) @b, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
