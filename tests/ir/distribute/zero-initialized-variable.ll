; @bins has a zeroinitializer, which the hardware does not provide.
; Right: a clear error naming @bins; or, on request, k needs 1024 bytes and clears them once per work-group
; (split among the work-items, then a barrier) before the first use.
; RUN: ldslower %s --strategy table --zero-init -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: not ldslower %s -o %t.ll 2>&1 | filecheck %s --check-prefix=ERROR

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 1024{{$}}
; ERROR: @bins{{.*}}--zero-init

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@bins = internal addrspace(3) global [256 x i32] zeroinitializer, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %p = getelementptr i32, ptr addrspace(3) @bins, i32 %i
  %v = atomicrmw add ptr addrspace(3) %p, i32 1 syncscope("workgroup") monotonic, align 4
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
