; @placed already has address 0 (as after an earlier lowering); @fresh was added later and has none.
; Right: @placed stays at 0, @fresh goes at 64 or above, k needs 96 bytes.
; A tool that cannot do that must give a clear error naming @placed and @fresh.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 96{{$}}
; CHECK: @placed = internal addrspace(3) global [16 x i32] poison, align 16, !absolute_symbol !0
; CHECK: !0 = !{i32 0, i32 1}
; CHECK: = !{i32 64, i32 65}

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@placed = internal addrspace(3) global [16 x i32] poison, align 16, !absolute_symbol !0
@fresh = internal addrspace(3) global [8 x i32] poison, align 4

define internal void @old(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @placed, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define internal void @new(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @fresh, i32 %i
  store volatile i32 2, ptr addrspace(3) %p, align 4
  ret void
}

define amdgpu_kernel void @k(i32 %i) #0 {
  call void @old(i32 %i)
  call void @new(i32 %i)
  ret void
}

!0 = !{i32 0, i32 1}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-lds-size"="64" }
attributes #1 = { noinline "target-cpu"="gfx90a" }
