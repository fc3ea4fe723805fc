; A callee uses dynamic LDS, and the kernel has 16 static bytes and a promotable alloca.
; Right: the alloca stays private and k needs 16 bytes with @dyn at 16; or it is promoted (1552 bytes) and @dyn is at 1552.
; The promoted slices must never overlap @dyn.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s --strategy table --dynamic-lds 64 -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 16{{$}}
; CHECK: [1 x i32] [i32 1552]
; CHECK: "amdgpu-lds-size"="1552,1552"

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@dyn = external addrspace(3) global [0 x i32], align 4
@s = internal addrspace(3) global [4 x i32] poison, align 4

define internal void @spill(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @dyn, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %tmp = alloca { i32, i8, [4 x i32] }, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @s, align 4
  call void @spill(i32 %i)
  %p = getelementptr inbounds i32, ptr addrspace(5) %tmp, i32 %i
  store i32 5, ptr addrspace(5) %p, align 4
  %q = getelementptr inbounds i32, ptr addrspace(5) %tmp, i32 %j
  %v = load i32, ptr addrspace(5) %q, align 4
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { noinline "target-cpu"="gfx90a" }
