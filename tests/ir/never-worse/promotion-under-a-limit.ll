; llc knows nothing of --max-lds, and promotes %wide, for which our slice has no room.
; Right: llc may do so where the result is measured to fit. Where it does not, the limit holds, and a note gives both
; figures and the reason.
; RUN: cases %s --may-undo --max-lds 1100 | filecheck %s --check-prefix=TIGHT
; RUN: ldslower %s --max-lds 4000 -o %t.ll && same_code %s %t.ll

; TIGHT: kernel @k{{.*}}worse{{.*}}28 bytes{{.*}} 12{{.*}}limit{{.*}}1100
; TIGHT: llc: 1028 bytes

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
