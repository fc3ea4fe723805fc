; @upper is an alias of the second half of @whole, and a callee uses only the alias.
; Right: k needs 64 bytes and @upper is 32 bytes past @whole.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 64{{$}}
; CHECK-NOT: @upper =
; CHECK-LABEL: define internal void @work
; CHECK: getelementptr inbounds (i8, ptr addrspace(3) inttoptr (i32 0 to ptr addrspace(3)), i32 32), i32 %i

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@whole = internal addrspace(3) global [16 x i32] poison, align 4
@upper = internal alias [8 x i32], getelementptr (i8, ptr addrspace(3) @whole, i32 32)

define internal void @work(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @upper, i32 %i
  store volatile i32 2, ptr addrspace(3) %p, align 4
  ret void
}

define amdgpu_kernel void @k(i32 %i) #0 {
  store volatile i32 1, ptr addrspace(3) @whole, align 4
  call void @work(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
attributes #1 = { noinline "target-cpu"="gfx90a" }
