; A kernel stores through one dynamic LDS name, overwrites through another, and loads through the first.
; Both names are the same memory.
; Right: k needs 0 static bytes, both names are at 0, and the value written to %out is 22, not 11.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o - | opt-22 -O2 -S | filecheck %s

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 0{{$}}
; CHECK: store i32 22, ptr addrspace(1) %out

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@as_int = external addrspace(3) global [0 x i32], align 4
@as_word = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store i32 11, ptr addrspace(3) @as_int, align 4
  store i32 22, ptr addrspace(3) @as_word, align 4
  %v = load i32, ptr addrspace(3) @as_int, align 4
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
