; No kernel gains, and the program is whole, but llc alone would not compile it as it must be.
; Right: it is lowered.
; RUN: cases %s --may-undo --whole-program > %t && filecheck %s < %t
; RUN: not holds "left for LLVM" < %t

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { noinline "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }

define amdgpu_kernel void @other() #0 {
  call void @mark()
  ret void
}

;--- zeros --zero-init
; CHECK-LABEL: --- zeros:
; CHECK: shared at 0: fixed
@shared = internal addrspace(3) global [64 x i32] zeroinitializer, align 16
define internal void @mark() #0 {
  store volatile i32 1, ptr addrspace(3) @shared
  ret void
}
define amdgpu_kernel void @k() #0 {
  call void @mark()
  ret void
}

;--- size-in-a-callee
; CHECK-LABEL: --- size-in-a-callee:
; CHECK: shared at 0: fixed
@shared = internal addrspace(3) global [64 x i32] poison, align 16
define internal void @mark() #0 {
  %size = call i32 @llvm.amdgcn.groupstaticsize()
  store volatile i32 %size, ptr addrspace(3) @shared
  ret void
}
define amdgpu_kernel void @k() #0 {
  call void @mark()
  ret void
}
