; A body that lowering made a trap must stay out of every kernel's reach. The user's own traps may be reached.
; RUN: not ldslower check %s | filecheck %s
; CHECK: kernel @k: symbol: @reached was made a trap
; CHECK-NOT: trap
target triple = "amdgcn-amd-amdhsa"
define void @reached() "ldslower-dead" {
  call void @llvm.trap()
  unreachable
}
define void @unreached() "ldslower-dead" {
  call void @llvm.trap()
  unreachable
}
define void @abort() {
  call void @llvm.trap()
  unreachable
}
define amdgpu_kernel void @k() {
  call void @reached()
  call void @abort()
  ret void
}
