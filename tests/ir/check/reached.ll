; Only @lost lacks an address. In each case the kernel reaches it in another way, so check must name it.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@lost = internal addrspace(3) global [4 x i32] poison, align 4

;--- recursion
; CHECK-LABEL: --- recursion:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define void @p() {
  call void @q()
  ret void
}

define void @q() {
  call void @p()
  call void @bad()
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @p()
  ret void
}

;--- function-alias
; CHECK-LABEL: --- function-alias:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@x = alias void (), ptr @bad
@y = alias void (), ptr @x

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @y()
  ret void
}

;--- variable-alias
; CHECK-LABEL: --- variable-alias:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@x = alias i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lost, i32 4)

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @x
  ret void
}

;--- expression
; CHECK-LABEL: --- expression:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store i32 0, ptr addrspacecast (ptr addrspace(3) @lost to ptr)
  ret void
}

;--- initializers
; CHECK-LABEL: --- initializers:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@offsets = addrspace(4) constant ptr addrspace(3) @lost
@outer = addrspace(4) constant ptr addrspace(4) @offsets

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %p = load ptr addrspace(4), ptr addrspace(4) @outer
  ret void
}

;--- loaded-pointer
; CHECK-LABEL: --- loaded-pointer:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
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
  call void %f()
  ret void
}

;--- taken-through-an-alias
; CHECK-LABEL: --- taken-through-an-alias:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

@x = alias void (), ptr @bad
@slot = addrspace(1) global ptr @x

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %f = load ptr, ptr addrspace(1) @slot
  call void %f()
  ret void
}

;--- select
; CHECK-LABEL: --- select:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  %f = select i1 poison, ptr @good, ptr @bad
  call void %f()
  ret void
}

;--- half-known-select
; CHECK-LABEL: --- half-known-select:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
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
  %g = select i1 poison, ptr @good, ptr %f
  call void %g()
  ret void
}

;--- callees
; CHECK-LABEL: --- callees:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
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
  call void %f(), !callees !{ptr @bad}
  ret void
}

;--- callback
; CHECK-LABEL: --- callback:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

declare void @outside(ptr)

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @outside(ptr @bad)
  ret void
}

;--- beside-metadata
; CHECK-LABEL: --- beside-metadata:
; CHECK-NEXT: kernel @k: address: @lost (via @k
; CHECK-NOT: kernel @
define void @bad() {
  store volatile i32 1, ptr addrspace(3) @lost
  ret void
}

define void @good() {
  ret void
}

declare void @note(metadata, ptr addrspace(3))

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  call void @note(metadata ptr addrspace(3) @lost, ptr addrspace(3) @lost)
  ret void
}
