; Our slice has room for %narrow alone, where llc finds room for the larger %wide.
; Right: the measurement notices, and the kernel is left to llc. A second run keeps that. `apply` can only say so.
; RUN: ldslower %s -o %t.ll 2>&1 | filecheck %s --check-prefix=NOTE && llc-22 < %t.ll | filecheck %s
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: ldslower summarize %s -o %t.json && ldslower plan %t.json --out-dir %t.plans
; RUN: ldslower apply %s --plan %t.plans -o %t.applied.ll 2>&1 | filecheck %s --check-prefix=APPLY

; NOTE: kernel @k keeps{{.*}}20 bytes{{.*}} 12
; CHECK: ScratchSize: 12
; APPLY: kernel @k{{.*}}worse{{.*}}20 bytes{{.*}} 12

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
