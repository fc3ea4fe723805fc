; In a kernel, two switch cases lead to one block, whose phi holds the same constant expression over @row on both edges.
; Right: the output verifies (equal values on the repeated edges) and k needs 32 bytes.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 32{{$}}

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@row = internal addrspace(3) global [8 x i32] poison, align 4

define amdgpu_kernel void @k(i32 %i) #0 {
entry:
  switch i32 %i, label %other [
    i32 3, label %join
    i32 9, label %join
  ]
other:
  br label %join
join:
  %p = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @row, i32 8), %entry ], [ getelementptr (i8, ptr addrspace(3) @row, i32 8), %entry ], [ @row, %other ]
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
