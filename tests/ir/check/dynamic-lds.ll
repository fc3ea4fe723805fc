; Dynamic LDS must start at the end of the frame, wherever it is named. In a function, llc gives an external name the
; address 0.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"

;--- in-kernel
; CHECK-LABEL: --- in-kernel:
; CHECK-NEXT: sound
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

;--- at-the-end
; CHECK-LABEL: --- at-the-end:
; CHECK-NEXT: sound
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = external addrspace(3) global [0 x i32], align 4, !absolute_symbol !{i32 16, i32 17}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

;--- inside-the-frame
; CHECK-LABEL: --- inside-the-frame:
; CHECK-NEXT: kernel @k: dynamic:
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = external addrspace(3) global [0 x i32], align 4, !absolute_symbol !{i32 12, i32 13}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

;--- past-the-end
; CHECK-LABEL: --- past-the-end:
; CHECK-NEXT: kernel @k: dynamic:
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = external addrspace(3) global [0 x i32], align 4, !absolute_symbol !{i32 20, i32 21}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

;--- in-callee
; CHECK-LABEL: --- in-callee:
; CHECK-NEXT: kernel @k: address:
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = external addrspace(3) global [0 x i32], align 4

define void @f() {
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @f()
  ret void
}

;--- external-in-callee
; CHECK-LABEL: --- external-in-callee:
; CHECK-NEXT: kernel @k: dynamic:
; CHECK-NOT: kernel @
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = external addrspace(3) global [0 x i32], align 4, !absolute_symbol !{i32 16, i32 17}

define void @f() {
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @f()
  ret void
}

;--- internal-in-callee
; CHECK-LABEL: --- internal-in-callee:
; CHECK-NEXT: sound
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@d = internal addrspace(3) global [0 x i32] poison, align 4, !absolute_symbol !{i32 16, i32 17}

define void @f() {
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @f()
  ret void
}

;--- guard-in-callee
; CHECK-LABEL: --- guard-in-callee:
; CHECK-NEXT: sound
@a = internal addrspace(3) global [4 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@ldslower.no_promotion.1 = external addrspace(3) global [0 x i32], align 4

define void @f() {
  store volatile i32 1, ptr addrspace(3) @ldslower.no_promotion.1
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  store volatile i32 1, ptr addrspace(3) @a
  call void @f()
  ret void
}

;--- rounded-up
; llc rounds the frame up to the alignment of @d.
; CHECK-LABEL: --- rounded-up:
; CHECK-NEXT: sound
@d = external addrspace(3) global [0 x i32], align 16
@e = internal addrspace(3) global [0 x i8] poison, align 4, !absolute_symbol !{i32 4, i32 5}

define void @f() {
  store volatile i32 1, ptr addrspace(3) @e
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="4" {
  store volatile i32 1, ptr addrspace(3) @d
  ret void
}

;--- rounded-past-another-name
; CHECK-LABEL: --- rounded-past-another-name:
; CHECK-NEXT: kernel @k: dynamic:
; CHECK-NOT: kernel @
@d = external addrspace(3) global [0 x i32], align 16
@e = internal addrspace(3) global [0 x i8] poison, align 4, !absolute_symbol !{i32 4, i32 5}

define void @f() {
  store volatile i32 1, ptr addrspace(3) @e
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="4" {
  store volatile i32 1, ptr addrspace(3) @d
  call void @f()
  ret void
}

;--- frame-size-in-callee
; CHECK-LABEL: --- frame-size-in-callee:
; CHECK-NEXT: gives 0 outside a kernel, not 16 (via @k -> @f)
; CHECK-NOT: kernel @
declare i32 @llvm.amdgcn.groupstaticsize()

define void @f() {
  call i32 @llvm.amdgcn.groupstaticsize()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="16" {
  call void @f()
  ret void
}

;--- marker
; CHECK-LABEL: --- marker:
; CHECK-NEXT: was not lowered
; CHECK-NOT: kernel @
declare ptr addrspace(3) @ldslower.dynamic_shared_memory(i32)

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 4)
  ret void
}
