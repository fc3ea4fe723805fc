; llc-19 crashes on an internal function that nothing calls. A callee that is only given slices changes in place, be
; it numbered, in a comdat, named by metadata or called through a chain. One that is exported, listed or still given a
; private pointer keeps its original.
; RUN: ldslower %s --verify ir -o %t.ll && filecheck %s < %t.ll
; RUN: llc-19 %t.ll -o /dev/null
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: execute %t.ll --numbers 0 --expect '5 * t'
; RUN: emulate %t.ll --before %s --numbers 0 --expect '5 * t'

target triple = "amdgcn-amd-amdhsa"

$grouped = comdat any
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"

; CHECK: void @0(ptr addrspace(3) %p
define internal void @0(ptr addrspace(5) %p, i32 %v) noinline #0 {
  %old = load i32, ptr addrspace(5) %p
  %new = add i32 %old, %v
  store i32 %new, ptr addrspace(5) %p
  ret void
}

; CHECK: void @grouped(ptr addrspace(3) %p
define internal void @grouped(ptr addrspace(5) %p, i32 %v) noinline #0 comdat {
  call void @0(ptr addrspace(5) %p, i32 %v)
  ret void
}

; CHECK: void @mentioned(ptr addrspace(3) %p
define internal void @mentioned(ptr addrspace(5) %p, i32 %v) noinline #0 {
  call void @grouped(ptr addrspace(5) %p, i32 %v)
  ret void
}

; CHECK: void @shared(ptr addrspace(5) %p
define internal void @shared(ptr addrspace(5) %p, i32 %v) noinline #0 {
  %old = load i32, ptr addrspace(5) %p
  %new = add i32 %old, %v
  store i32 %new, ptr addrspace(5) %p
  ret void
}

; CHECK: void @listed(ptr addrspace(5) %p
define internal void @listed(ptr addrspace(5) %p, i32 %v) noinline #0 {
  call void @shared(ptr addrspace(5) %p, i32 %v)
  ret void
}

; CHECK: void @exported(ptr addrspace(5) %p
define void @exported(ptr addrspace(5) %p, i32 %v) noinline #0 {
  call void @shared(ptr addrspace(5) %p, i32 %v)
  ret void
}

; CHECK: void @mixed(ptr addrspace(5) %p
define internal void @mixed(ptr addrspace(5) %p, i32 %v) noinline #0 {
  %old = load i32, ptr addrspace(5) %p
  %new = add i32 %old, %v
  store i32 %new, ptr addrspace(5) %p
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %b = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store volatile i32 0, ptr addrspace(5) %b
  call void @mentioned(ptr addrspace(5) %a, i32 %t)
  call void @listed(ptr addrspace(5) %a, i32 %t)
  call void @exported(ptr addrspace(5) %a, i32 %t)
  call void @shared(ptr addrspace(5) %a, i32 %t)
  call void @mixed(ptr addrspace(5) %a, i32 %t)
  call void @mixed(ptr addrspace(5) %b, i32 %t)
  %v = load i32, ptr addrspace(5) %a
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %v, ptr addrspace(1) %o
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
!notes = !{!0}
!0 = !{ptr @mentioned}
