; @spare is exported and uses @unused_buf, but no kernel of the whole program can reach it.
; Right: k needs 16 bytes, @unused_buf takes none, and llc prints no warning.
; RUN: ldslower %s --strategy table --whole-program -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s --always-lower --whole-program -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 16{{$}}
; CHECK-NOT: @unused_buf =
; CHECK-LABEL: define void @spare
; CHECK-NEXT: call void @llvm.trap()

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@live = internal addrspace(3) global [4 x i32] poison, align 4
@unused_buf = internal addrspace(3) global [128 x i32] poison, align 4

define void @spare(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @unused_buf, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define internal void @work(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @live, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define amdgpu_kernel void @k(i32 %i) #0 {
  call void @work(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
attributes #1 = { noinline "target-cpu"="gfx90a" }
