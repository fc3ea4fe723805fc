; A constant table in ordinary memory holds the flat address of @cell; that address exists only at run time.
; Right: a clear error naming @ptrs and @cell (or a rewrite in which k needs 4 bytes and the store reaches @cell).
; RUN: not ldslower %s -o %t.ll 2>&1 | filecheck %s --check-prefix=ERROR

; ERROR: error: {{.*}}@ptrs{{.*}}@cell

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4
@ptrs = internal addrspace(4) constant [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @cell to ptr), ptr null], align 8

define amdgpu_kernel void @k(i32 %i) #0 {
  %s = getelementptr ptr, ptr addrspace(4) @ptrs, i32 %i
  %p = load ptr, ptr addrspace(4) %s, align 8
  store volatile i32 1, ptr %p, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
