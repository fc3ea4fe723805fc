; @k calls @hook through a pointer; @hook touches no LDS itself but calls @leaf, which does.
; Right: k needs 256 bytes, @leaf stores into @tally, and there is no trap and no warning.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: {{warning|s_trap}}
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 256{{$}}
; CHECK: @tally = {{.*}} !absolute_symbol
; CHECK-LABEL: define internal void @leaf
; CHECK-NEXT: ptr addrspace(3) @tally

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@tally = internal addrspace(3) global [64 x i32] poison, align 4
@slot = addrspace(1) global ptr @hook, align 8

define internal void @leaf(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @tally, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define internal void @hook(i32 %i) #1 {
  call void @leaf(i32 %i)
  ret void
}

define amdgpu_kernel void @k(i32 %i) #0 {
  %f = load volatile ptr, ptr addrspace(1) @slot, align 8
  call void %f(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
attributes #1 = { noinline "target-cpu"="gfx90a" }
