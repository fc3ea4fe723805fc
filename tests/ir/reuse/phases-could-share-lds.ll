; @first is dead after a barrier and @second is first written after it (40000 bytes each).
; Right: with reuse, k needs 40000 bytes; without it, a clear error giving 80000 against 65536 and naming both arrays.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && filecheck %s < %t.ll
; RUN: not ldslower %s --no-overlay -o %t.ll 2>&1 | filecheck %s --check-prefix=ERROR

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 40000{{$}}
; CHECK-NOT: !noalias
; CHECK: "amdgpu-lds-size"="40000"
; ERROR: needs 80000 bytes{{.*}}65536
; ERROR: @first
; ERROR: @second

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [10000 x i32] poison, align 4
@second = internal addrspace(3) global [10000 x i32] poison, align 4

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %u = xor i32 %t, 255
  %first.w = getelementptr inbounds i32, ptr addrspace(3) @first, i32 %t
  store i32 %t, ptr addrspace(3) %first.w, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %first.r = getelementptr inbounds i32, ptr addrspace(3) @first, i32 %u
  %x = load i32, ptr addrspace(3) %first.r, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %second.w = getelementptr inbounds i32, ptr addrspace(3) @second, i32 %t
  store i32 %x, ptr addrspace(3) %second.w, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %second.r = getelementptr inbounds i32, ptr addrspace(3) @second, i32 %u
  %y = load i32, ptr addrspace(3) %second.r, align 4
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %o, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
