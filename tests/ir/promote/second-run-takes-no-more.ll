; %wide misses the budget only by the padding between it and %narrow. A block of its own would fit.
; Right: a second run leaves it where the first did.
; RUN: ldslower %s --verify ir -o %t.1.ll && ldslower %t.1.ll -o %t.2.ll && cmp %t.1.ll %t.2.ll && filecheck %s < %t.2.ll

; CHECK: %wide = alloca
; CHECK: %narrow = getelementptr

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [257 x i32] poison, align 4

define amdgpu_kernel void @k(i32 %i) #0 {
  %wide = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %narrow = alloca { i16, [2 x i16] }, align 2, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @tile
  %w = getelementptr inbounds i32, ptr addrspace(5) %wide, i32 %i
  store i32 1, ptr addrspace(5) %w
  %n = getelementptr inbounds i16, ptr addrspace(5) %narrow, i32 %i
  store i16 1, ptr addrspace(5) %n
  ret void
}

attributes #0 = { "target-cpu"="gfx908" "amdgpu-flat-work-group-size"="1,128" }
