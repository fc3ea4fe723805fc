; A shared callee uses dynamic LDS, which starts at a different address in each kernel.
; All functions carry "amdgpu-no-lds-kernel-id", which a table lookup makes untrue.
; Right: small needs 16 bytes and @dyn is at 16 there; large needs 400 and @dyn is at 400; the attribute is dropped if the id is read.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel small
; ASM: .amdhsa_group_segment_fixed_size 16{{$}}
; ASM-LABEL: .amdhsa_kernel large
; ASM: .amdhsa_group_segment_fixed_size 400{{$}}
; CHECK: addrspace(4) {{.*}} [2 x i32] [i32 16, i32 400]
; CHECK: define internal void @spill(i32 %i) [[SPILL:#[0-9]+]]
; CHECK: @llvm.amdgcn.lds.kernel.id()
; CHECK: attributes [[SPILL]] = { noinline "target-cpu"="gfx90a" }

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@dyn = external addrspace(3) global [0 x i32], align 4
@s = internal addrspace(3) global [4 x i32] poison, align 4
@l = internal addrspace(3) global [100 x i32] poison, align 4

define internal void @spill(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @dyn, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define amdgpu_kernel void @small(i32 %i) #0 {
  store volatile i32 5, ptr addrspace(3) @s, align 4
  call void @spill(i32 %i)
  ret void
}

define amdgpu_kernel void @large(i32 %i) #0 {
  store volatile i32 6, ptr addrspace(3) @l, align 4
  call void @spill(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-no-lds-kernel-id" }
attributes #1 = { noinline "target-cpu"="gfx90a" "amdgpu-no-lds-kernel-id" }
