; As in LLVM, a shader keeps its variables, and a module with AddressSanitizer is not lowered at all.
; RUN: cases %s --text | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [8 x i8] poison, align 4
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- shader --mtriple amdgcn-amd-amdpal
; CHECK-LABEL: --- shader:
; CHECK: @a = internal addrspace(3) global [8 x i8] poison, align 4{{$}}
; CHECK: void @shader()
; CHECK-NEXT: ptr addrspace(3) @a,
define amdgpu_cs void @shader() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

;--- sanitizer --verify ir
; CHECK-LABEL: --- sanitizer:
; CHECK: note: {{.*}}AddressSanitizer
; CHECK-NOT: {{ldslower|llvm.amdgcn.kernel}}
define amdgpu_kernel void @k() sanitize_address #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}
