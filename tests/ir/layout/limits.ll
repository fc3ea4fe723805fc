; A kernel that does not fit is refused, with the figures and the way to each variable.
; RUN: cases %s --refused | filecheck %s

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- processor
; CHECK-LABEL: --- processor:
; CHECK: @k needs 69000 {{.*}} 65536
; CHECK-NEXT: 60000 {{.*}}@big, by k -> outer -> inner
; CHECK-NEXT: @more
@big = internal addrspace(3) global [60000 x i8] poison, align 4
@more = internal addrspace(3) global [9000 x i8] poison, align 4

define internal void @inner() #0 {
  store volatile i8 1, ptr addrspace(3) @big, align 1
  ret void
}

define internal void @outer() #0 {
  call void @inner()
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @more, align 1
  call void @outer()
  ret void
}

;--- option --max-lds 50
; CHECK-LABEL: --- option:
; CHECK: --max-lds is 50
@a = internal addrspace(3) global [64 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

;--- huge
; CHECK-LABEL: --- huge:
; CHECK: needs 1099511627776 bytes
@a = internal addrspace(3) global [1099511627776 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

;--- dynamic --dynamic-lds 65000
; CHECK-LABEL: --- dynamic:
; CHECK: 1024 static and 65000 dynamic
@d = external addrspace(3) global [0 x i8]
@a = internal addrspace(3) global [1024 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  store volatile i8 1, ptr addrspace(3) @d, align 1
  ret void
}
