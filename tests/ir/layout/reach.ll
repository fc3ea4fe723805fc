; Which variables a frame holds.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- callees-metadata
; CHECK-LABEL: --- callees-metadata:
; CHECK: @k: 100 bytes
@a = internal addrspace(3) global [100 x i8] poison, align 4
@b = internal addrspace(3) global [1000 x i8] poison, align 4

define internal void @uses_a() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

define internal void @uses_b() #0 {
  store volatile i8 1, ptr addrspace(3) @b, align 1
  ret void
}

@table = addrspace(1) global [2 x ptr] [ptr @uses_a, ptr @uses_b]

define amdgpu_kernel void @k() #0 {
  %f = load volatile ptr, ptr addrspace(1) @table
  call void %f(), !callees !{ptr @uses_a}
  ret void
}

;--- any-callee
; CHECK-LABEL: --- any-callee:
; CHECK: @k: 11{{..}} bytes
@a = internal addrspace(3) global [100 x i8] poison, align 4
@b = internal addrspace(3) global [1000 x i8] poison, align 4

define internal void @uses_a() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

define internal void @uses_b() #0 {
  store volatile i8 1, ptr addrspace(3) @b, align 1
  ret void
}

@table = addrspace(1) global [2 x ptr] [ptr @uses_a, ptr @uses_b]

define amdgpu_kernel void @k() #0 {
  %f = load volatile ptr, ptr addrspace(1) @table
  call void %f()
  ret void
}

;--- debug-information --verify none
; CHECK-LABEL: --- debug-information:
; CHECK: @k: 64 bytes
@a = internal addrspace(3) global [64 x i8] poison, align 4
@b = internal addrspace(3) global [64 x i8] poison, align 4
declare void @llvm.dbg.value(metadata, metadata, metadata)

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  call void @llvm.dbg.value(metadata ptr addrspace(3) @b, metadata !{}, metadata !DIExpression())
  ret void
}

;--- anonymous
; CHECK-LABEL: --- anonymous:
; CHECK: @1: 24 bytes
; CHECK: @2: 24 bytes
@0 = internal addrspace(3) global [24 x i8] poison, align 4

define amdgpu_kernel void @1() #0 {
  store volatile i8 1, ptr addrspace(3) @0, align 1
  ret void
}

define amdgpu_kernel void @2() #0 {
  store volatile i8 1, ptr addrspace(3) @0, align 1
  ret void
}

;--- used-list --text
; The list loses the variable that moved, and keeps the rest.
; CHECK-LABEL: --- used-list:
; CHECK: @llvm.used = appending global [1 x ptr] {{.*}}@g
@a = internal addrspace(3) global [8 x i8] poison, align 4
@g = addrspace(1) global i32 0
@llvm.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspacecast (ptr addrspace(1) @g to ptr)], section "llvm.metadata"

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

;--- unreached --text
; CHECK-LABEL: --- unreached:
; CHECK: @k: 8 bytes
; CHECK: @spare = internal addrspace(3) global [64 x i8] poison, align 4{{$}}
; CHECK: store volatile i8 1, ptr addrspace(3) @spare
@spare = internal addrspace(3) global [64 x i8] poison, align 4

define void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @spare, align 1
  ret void
}

@a = internal addrspace(3) global [8 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

;--- reached-only-in-the-call-graph-of-llc
; llc takes the call to reach @g too, and would abort on a variable without an address.
; CHECK-LABEL: --- reached-only-in-the-call-graph-of-llc:
; CHECK: @k: 8 bytes
@a = internal addrspace(3) global [8 x i8] poison, align 4
@spare = internal addrspace(3) global [64 x i8] poison, align 4

define internal void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

define internal void @g() #0 {
  store volatile i8 1, ptr addrspace(3) @spare, align 1
  ret void
}

@slot = addrspace(1) global ptr @g

define amdgpu_kernel void @k() #0 {
  %p = select i1 true, ptr @f, ptr @f
  call void %p()
  ret void
}
