; Variables are aligned for the widest access, and their accesses say so, unless that costs occupancy or breaks the
; limit.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@b = internal addrspace(3) global [17 x i8] poison, align 1
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- raised --text
; CHECK-LABEL: --- raised:
; CHECK: b at {{0|48}}:
; CHECK: ptr addrspace(3) %p, align 8
@a = internal addrspace(3) global [33 x i8] poison, align 1

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  %p = getelementptr i8, ptr addrspace(3) @b, i32 8
  store volatile i64 0, ptr addrspace(3) %p, align 1
  ret void
}

;--- turned-off --no-super-align
; CHECK-LABEL: --- turned-off:
; CHECK: @k: 50 bytes
@a = internal addrspace(3) global [33 x i8] poison, align 1

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  %p = getelementptr i8, ptr addrspace(3) @b, i32 8
  store volatile i64 0, ptr addrspace(3) %p, align 1
  ret void
}

;--- limit
; CHECK-LABEL: --- limit:
; CHECK: @k: 65536 bytes
@a = internal addrspace(3) global [65502 x i8] poison, align 1
@c = internal addrspace(3) global [17 x i8] poison, align 1

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  store volatile i8 1, ptr addrspace(3) @b, align 1
  store volatile i8 1, ptr addrspace(3) @c, align 1
  ret void
}

;--- occupancy
; CHECK-LABEL: --- occupancy:
; CHECK: @k: 8192 bytes
@a = internal addrspace(3) global [8158 x i8] poison, align 1
@c = internal addrspace(3) global [17 x i8] poison, align 1

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  store volatile i8 1, ptr addrspace(3) @b, align 1
  store volatile i8 1, ptr addrspace(3) @c, align 1
  ret void
}
