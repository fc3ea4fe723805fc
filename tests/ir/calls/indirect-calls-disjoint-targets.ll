; Two kernels each choose between two known functions and call the result; the choices do not meet.
; @big_a is reachable only from ka and @big_b only from kb (40000 bytes each).
; Right: ka and kb need 40000 bytes each, not 80000, and the module compiles.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel ka
; ASM: .amdhsa_group_segment_fixed_size 40000{{$}}
; ASM-LABEL: .amdhsa_kernel kb
; ASM: .amdhsa_group_segment_fixed_size 40000{{$}}

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@big_a = internal addrspace(3) global [10000 x i32] poison, align 4
@big_b = internal addrspace(3) global [10000 x i32] poison, align 4

define internal void @a0(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @big_a, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}

define internal void @a1(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @big_a, i32 %i
  store volatile i32 2, ptr addrspace(3) %p, align 4
  ret void
}

define internal void @b0(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @big_b, i32 %i
  store volatile i32 3, ptr addrspace(3) %p, align 4
  ret void
}

define internal void @b1(i32 %i) #1 {
  %p = getelementptr i32, ptr addrspace(3) @big_b, i32 %i
  store volatile i32 4, ptr addrspace(3) %p, align 4
  ret void
}

define amdgpu_kernel void @ka(i32 %i) #0 {
  %c = icmp eq i32 %i, 0
  %f = select i1 %c, ptr @a0, ptr @a1
  call void %f(i32 %i)
  ret void
}

define amdgpu_kernel void @kb(i32 %i) #0 {
  %c = icmp eq i32 %i, 0
  %f = select i1 %c, ptr @b0, ptr @b1
  call void %f(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
attributes #1 = { noinline "target-cpu"="gfx90a" }
