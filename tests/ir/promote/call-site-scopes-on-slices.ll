; Both calls use one slice. If inlining spread the calls' scopes over its accesses, both stores would precede both loads.
; RUN: ldslower %s --verify ir -o %t.ll && not holds '%a = alloca' <(grep -v '^;' %t.ll)
; RUN: llc-22 %t.ll -o - | filecheck %s
; RUN: opt-22 -S -O2 %t.ll -o %t.optimised.ll && execute %t.optimised.ll --expect 1000
; RUN: emulate %t.ll --before %s --expect 1000
; CHECK: ds_write
; CHECK-NOT: ds_write
; CHECK: ds_read
; CHECK: ds_write

target triple = "amdgcn-amd-amdhsa"
; Each has a private array, and touches only its argument besides.
define internal i32 @f(ptr addrspace(1) %p, i32 %i, i32 %j) alwaysinline memory(argmem: read) #0 {
  %a = alloca { i32, [7 x i32] }, align 4, addrspace(5)
  %x = load i32, ptr addrspace(1) %p, align 4
  %s = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %x, ptr addrspace(5) %s, align 4
  %l = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %y = load i32, ptr addrspace(5) %l, align 4
  ret i32 %y
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %i = and i32 %n, 7
  %j = urem i32 %n, 5
  %p = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i32 1000
  %x = call i32 @f(ptr addrspace(1) %p, i32 %i, i32 %j), !alias.scope !3, !noalias !4
  %y = call i32 @f(ptr addrspace(1) %q, i32 %i, i32 %j), !alias.scope !4, !noalias !3
  %z = sub i32 %y, %x
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %z, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
