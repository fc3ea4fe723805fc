; gfx950 hands out LDS in 1280-byte blocks. k has 12544 bytes (10 blocks), so 12 work-groups fit in 163840.
; Promoting the 12-byte alloca adds 768 bytes, making 11 blocks and 11 work-groups, fewer than the 12 that 3 waves per EU take.
; Right: the plan does not promote the alloca, and k needs 12544 bytes. llc alone does promote it and so has less scratch,
; and once that is measured, llc has its way.
; RUN: ldslower %s --strategy table --verify ir -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s --verify ir -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll
; RUN: ldslower %s -o %t.ll && same_code %s %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 12544{{$}}
; CHECK: %tmp = alloca
; CHECK: "amdgpu-lds-size"="12544"

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [3136 x i32] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %tmp = alloca { i32, float, i32 }, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @tile, align 4
  %p = getelementptr inbounds i32, ptr addrspace(5) %tmp, i32 %i
  store i32 5, ptr addrspace(5) %p, align 4
  %q = getelementptr inbounds i32, ptr addrspace(5) %tmp, i32 %j
  %v = load i32, ptr addrspace(5) %q, align 4
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,3" }
