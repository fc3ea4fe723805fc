; Accesses to @src and @dst already carry scopes from an inlined restrict pointer when the two are packed together.
; Right: k needs 512 bytes; the two accesses still do not alias each other, and the store to @dst still does not
; alias the load through %ext (its !noalias list keeps that scope).
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o - | opt-22 -passes=aa-eval -evaluate-aa-metadata -print-no-aliases -disable-output 2>&1 | filecheck %s

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 512{{$}}
; CHECK-DAG: NoAlias: %a = load {{.*}} <-> store i32 %a
; CHECK-DAG: NoAlias: %b = load {{.*}} <-> store i32 %a

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@src = internal addrspace(3) global [64 x i32] poison, align 4
@dst = internal addrspace(3) global [64 x i32] poison, align 4

define amdgpu_kernel void @k(ptr %ext, i32 %i, i32 %j) #0 {
  %s = getelementptr i32, ptr addrspace(3) @src, i32 %i
  %d = getelementptr i32, ptr addrspace(3) @dst, i32 %j
  %a = load i32, ptr addrspace(3) %s, align 4, !noalias !2
  store i32 %a, ptr addrspace(3) %d, align 4, !noalias !2
  %b = load i32, ptr %ext, align 4, !alias.scope !2
  %c = add i32 %b, 1
  store i32 %c, ptr %ext, align 4, !alias.scope !2
  ret void
}

!0 = distinct !{!0, !"inlined call"}
!1 = distinct !{!1, !0, !"ext"}
!2 = !{!1}

attributes #0 = { "target-cpu"="gfx90a" }
