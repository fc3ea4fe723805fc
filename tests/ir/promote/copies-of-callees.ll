; A callee that is given a slice is copied or changed in place. Right: the result is valid, and a second run decides as
; the first did.
; RUN: cases %s --text | filecheck %s

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="256,256" }

;--- exported
; CHECK-LABEL: --- exported:
; CHECK: @f.lds(
define void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) #0 {
  %own = alloca { [8 x i32] }, align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- use-list-order
; CHECK-LABEL: --- use-list-order:
; CHECK: @f.lds(
define void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) #0 {
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  ret void
  uselistorder ptr addrspace(5) %p, { 1, 0 }
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- inlined-internal-with-a-vector-alloca
; CHECK-LABEL: --- inlined-internal-with-a-vector-alloca:
; CHECK: (ptr addrspace(3) %p
@v = internal addrspace(3) global [64 x i8] poison, align 4

define internal void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %own = alloca [4 x i32], align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  store volatile i8 1, ptr addrspace(3) @v, align 1
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- inlined-internal-with-a-small-alloca
; CHECK-LABEL: --- inlined-internal-with-a-small-alloca:
; CHECK: (ptr addrspace(3) %p
@v = internal addrspace(3) global [64 x i8] poison, align 4

define internal void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %own = alloca { [8 x i32] }, align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  store volatile i8 1, ptr addrspace(3) @v, align 1
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- inlined-internal-with-a-large-alloca
; CHECK-LABEL: --- inlined-internal-with-a-large-alloca:
; CHECK: (ptr addrspace(3) %p
@v = internal addrspace(3) global [64 x i8] poison, align 4

define internal void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %own = alloca { [800 x i32] }, align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  store volatile i8 1, ptr addrspace(3) @v, align 1
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- inlined-linkonce_odr-with-a-vector-alloca
; CHECK-LABEL: --- inlined-linkonce_odr-with-a-vector-alloca:
; CHECK: (ptr addrspace(3) %p
@v = internal addrspace(3) global [64 x i8] poison, align 4

define linkonce_odr void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %own = alloca [4 x i32], align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  store volatile i8 1, ptr addrspace(3) @v, align 1
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- inlined-linkonce_odr-with-a-small-alloca
; CHECK-LABEL: --- inlined-linkonce_odr-with-a-small-alloca:
; CHECK: (ptr addrspace(3) %p
@v = internal addrspace(3) global [64 x i8] poison, align 4

define linkonce_odr void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %own = alloca { [8 x i32] }, align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  store volatile i8 1, ptr addrspace(3) @v, align 1
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- inlined-linkonce_odr-with-a-large-alloca
; CHECK-LABEL: --- inlined-linkonce_odr-with-a-large-alloca:
; CHECK: (ptr addrspace(3) %p
@v = internal addrspace(3) global [64 x i8] poison, align 4

define linkonce_odr void @f(ptr addrspace(5) %p, ptr addrspace(1) %out, i32 %i) alwaysinline #0 {
  %own = alloca { [800 x i32] }, align 4, addrspace(5)
  %own.at = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %own.at
  %own.first = load i32, ptr addrspace(5) %own
  store volatile i32 %own.first, ptr addrspace(1) %out
  %p.at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  store i32 %i, ptr addrspace(5) %p.at
  %p.first = load i32, ptr addrspace(5) %p
  store volatile i32 %p.first, ptr addrspace(1) %out
  store volatile i8 1, ptr addrspace(3) @v, align 1
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [8 x i32] }, align 4, addrspace(5)
  call void @f(ptr addrspace(5) %a, ptr addrspace(1) %out, i32 %i)
  ret void
}
