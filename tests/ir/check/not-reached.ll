; Only @lost lacks an address, but no kernel reaches it, though it may seem so.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@lost = internal addrspace(3) global [4 x i32] poison, align 4

;--- unused-function
; CHECK-LABEL: --- unused-function:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @good()
  ret void
}

;--- only-called
; CHECK-LABEL: --- only-called:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define void @other() {
  call void @bad()
  ret void
}

@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %f = load ptr, ptr addrspace(1) @slot
  call void %f()
  ret void
}

;--- select
; CHECK-LABEL: --- select:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@slots = addrspace(1) global [2 x ptr] [ptr @bad, ptr @good]
@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %f = select i1 poison, ptr @good, ptr null
  call void %f()
  ret void
}

;--- phi
; CHECK-LABEL: --- phi:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@slots = addrspace(1) global [2 x ptr] [ptr @bad, ptr @good]
@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  br label %loop
loop:
  %f = phi ptr [@good, %0], [%f, %loop]
  call void %f()
  br i1 poison, label %loop, label %end
end:
  ret void
}

;--- callees
; CHECK-LABEL: --- callees:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@slots = addrspace(1) global [2 x ptr] [ptr @bad, ptr @good]
@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %f = load ptr, ptr addrspace(1) @slot
  call void %f(), !callees !{ptr @good}
  ret void
}

;--- listed
; CHECK-LABEL: --- listed:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@llvm.used = appending global [1 x ptr] [ptr @bad], section "llvm.metadata"
@notes = global ptr @bad, section "llvm.metadata"
@slot = external addrspace(1) global ptr
!named = !{!0}
!0 = !{ptr @bad}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %f = load ptr, ptr addrspace(1) @slot
  call void %f()
  ret void
}

;--- stored-never-called
; CHECK-LABEL: --- stored-never-called:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@slots = addrspace(1) global [2 x ptr] [ptr @bad, ptr @good]
@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store ptr @bad, ptr addrspace(1) @slot
  call void @good()
  ret void
}

;--- anothers-callback
; CHECK-LABEL: --- anothers-callback:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

declare void @outside(ptr)
@slots = addrspace(1) global [2 x ptr] [ptr @bad, ptr @good]
@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @outside(ptr @good)
  ret void
}

;--- assembly
; CHECK-LABEL: --- assembly:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@slots = addrspace(1) global [2 x ptr] [ptr @bad, ptr @good]
@slot = external addrspace(1) global ptr

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void asm sideeffect "s_nop 0", ""()
  ret void
}

;--- debug-record
; CHECK-LABEL: --- debug-record:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  #dbg_value(ptr addrspace(3) @lost, !1, !DIExpression(), !2)
  ret void
}

;--- debug-intrinsic
; CHECK-LABEL: --- debug-intrinsic:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @llvm.dbg.value(metadata ptr addrspace(3) @lost, metadata !1, metadata !DIExpression())
  ret void
}

;--- constant
; CHECK-LABEL: --- constant:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@fixed = addrspace(3) constant i32 poison

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %v = load i32, ptr addrspace(3) @fixed
  ret void
}

;--- shader
; CHECK-LABEL: --- shader:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define amdgpu_ps void @pixel() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

;--- sanitizer
; CHECK-LABEL: --- sanitizer:
; CHECK-NEXT: sound
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define amdgpu_kernel void @j() "amdgpu-lds-size"="0" sanitize_address {
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}
