; A constant table holds the 32-bit LDS address of @far; the kernel reaches @far only through that table.
; Right: k needs 80 bytes and @far does not overlap @near, or a clear error naming @offsets and @far.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 80{{$}}
; CHECK: @far = {{.*}} !absolute_symbol [[FAR:![0-9]+]]
; CHECK: @llvm.amdgcn.kernel.k.lds = {{.*}} !absolute_symbol [[NEAR:![0-9]+]]
; CHECK: [[FAR]] = !{i32 0, i32 1}
; CHECK: [[NEAR]] = !{i32 64, i32 65}

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@near = internal addrspace(3) global [4 x i32] poison, align 4
@far = internal addrspace(3) global [16 x i32] poison, align 4
@offsets = internal addrspace(4) constant [2 x ptr addrspace(3)] [ptr addrspace(3) @far, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @far, i32 32)], align 4

define amdgpu_kernel void @k(i32 %i) #0 {
  store volatile i32 1, ptr addrspace(3) @near, align 4
  %s = getelementptr ptr addrspace(3), ptr addrspace(4) @offsets, i32 %i
  %p = load ptr addrspace(3), ptr addrspace(4) %s, align 4
  store volatile i32 2, ptr addrspace(3) %p, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
