; Named barrier @common is used directly by k1 and, through a callee, by k2; k1 has one more barrier, and k2 two more.
; Right: in k2, @common, @y_own and @z_own have three different ids; in k1, @common and @a_own differ; both kernels need 0 bytes.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k1
; ASM: .amdhsa_group_segment_fixed_size 0{{$}}
; ASM-LABEL: .amdhsa_kernel k2
; ASM: .amdhsa_group_segment_fixed_size 0{{$}}
; CHECK: @a_own = {{.*}} !absolute_symbol
; CHECK: @common = {{.*}} !absolute_symbol [[COMMON:![0-9]+]]
; CHECK-NOT: !absolute_symbol [[COMMON]]
; CHECK-LABEL: define internal void @stage

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@a_own = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@common = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@y_own = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@z_own = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison

declare void @llvm.amdgcn.s.barrier.join(ptr addrspace(3))

define internal void @stage(i32 %i) #1 {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @common)
  ret void
}

define amdgpu_kernel void @k1(i32 %i) #0 {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @a_own)
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @common)
  ret void
}

define amdgpu_kernel void @k2(i32 %i) #0 {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @y_own)
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @z_own)
  call void @stage(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx1250" }
attributes #1 = { noinline "target-cpu"="gfx1250" }
