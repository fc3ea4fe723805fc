; A fault names the kernel, the variables and the way to them.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"

;--- neighbours
; CHECK-LABEL: --- neighbours:
; CHECK-NEXT: sound
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 16, i32 17}

define void @leaf() {
  store volatile i32 1, ptr addrspace(3) @b
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="32" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @middle()
  ret void
}

;--- address
; CHECK-LABEL: --- address:
; CHECK-NEXT: kernel @k: address: @b (via @k -> @middle -> @leaf) has no address
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [4 x i32] poison, align 4

define void @leaf() {
  store volatile i32 1, ptr addrspace(3) @b
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="32" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @middle()
  ret void
}

;--- overlap
; CHECK-LABEL: --- overlap:
; CHECK-NEXT: kernel @k: overlap: @a at [0, 16) (via @k) overlaps @b at [12, 28) (via @k -> @middle -> @leaf)
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 12, i32 13}

define void @leaf() {
  store volatile i32 1, ptr addrspace(3) @b
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="32" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @middle()
  ret void
}

;--- alignment
; CHECK-LABEL: --- alignment:
; CHECK-NEXT: kernel @k: alignment: @b at [20, 36) (via @k -> @middle -> @leaf) is not aligned to 8
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [4 x i32] poison, align 8, !absolute_symbol !{i32 20, i32 21}

define void @leaf() {
  store volatile i32 1, ptr addrspace(3) @b
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="36" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @middle()
  ret void
}

;--- frame
; CHECK-LABEL: --- frame:
; CHECK-NEXT: kernel @k: frame: @b at [16, 32) (via @k -> @middle -> @leaf){{.*}} 31 bytes
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 16, i32 17}

define void @leaf() {
  store volatile i32 1, ptr addrspace(3) @b
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="31" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @middle()
  ret void
}

;--- limit
; CHECK-LABEL: --- limit:
; CHECK-NEXT: kernel @k: limit: {{.*}}65537{{.*}}65536{{.*}}@a (via @k){{.*}}16
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 16, i32 17}

define void @leaf() {
  store volatile i32 1, ptr addrspace(3) @b
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="65537" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @middle()
  ret void
}

;--- larger-processor
; CHECK-LABEL: --- larger-processor:
; CHECK-NEXT: sound
define amdgpu_kernel void @k() "amdgpu-lds-size"="100000" "target-cpu"="gfx950" {
  ret void
}

;--- smaller-processor
; CHECK-LABEL: --- smaller-processor:
; CHECK-NEXT: kernel @k: limit:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="40000" "target-cpu"="gfx600" {
  ret void
}
