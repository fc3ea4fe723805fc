; A kernel with no LDS of its own has a 28-byte struct alloca with a variable index, and the default work-group limit of 1024.
; Promotion would cost 28672 bytes, so at most 2 work-groups would fit, however small the launch.
; Right: k needs 0 bytes, or the 28672 bytes are reported as coming from %tmp and can be capped.
; RUN: ldslower %s --always-lower -v -o %t.ll 2>&1 | filecheck %s
; RUN: ldslower %s --strategy table --max-lds 16384 -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 0{{$}}
; CHECK: @k: 28672 bytes{{.*}}28672 bytes from promoting %tmp

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %tmp = alloca { i32, i8, [5 x i32] }, align 4, addrspace(5)
  %p = getelementptr inbounds i32, ptr addrspace(5) %tmp, i32 %i
  store i32 5, ptr addrspace(5) %p, align 4
  %q = getelementptr inbounds i32, ptr addrspace(5) %tmp, i32 %j
  %v = load i32, ptr addrspace(5) %q, align 4
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
