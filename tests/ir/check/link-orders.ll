; The link's order chooses among weak definitions, so each must be sound. A strong one ends the contest.
; RUN: split-file-22 %s %t
; RUN: cd %t && not ldslower check main.ll trap.ll | filecheck %s --check-prefix TRAP
; RUN: cd %t && not ldslower check trap.ll main.ll | filecheck %s --check-prefix TRAP
; RUN: cd %t && not ldslower check main.ll large.ll | filecheck %s
; RUN: cd %t && ldslower check main.ll trap.ll large.ll strong.ll
; TRAP: symbol: @hook{{.*}} trap {{.*}}trap.ll
; CHECK: kernel @k: frame: @y of large.ll {{.*}} 0 bytes{{.*}}large.ll
;--- main.ll
@hook = weak alias void (), ptr @default
define internal void @default() {
  ret void
}
define amdgpu_kernel void @k() {
  call void @hook()
  ret void
}
;--- trap.ll
@hook = weak alias void (), ptr @default
define internal void @default() {
  call void @llvm.trap()
  unreachable
}
!ldslower.version = !{!0}
!0 = !{i32 1}
;--- large.ll
@y = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 0, i32 1}
define weak void @hook() {
  store i32 1, ptr addrspace(3) @y
  ret void
}
;--- strong.ll
define void @hook() {
  ret void
}
