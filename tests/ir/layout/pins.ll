; Variables with !absolute_symbol stay where they are.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"

;--- hole-below --text
; CHECK-LABEL: --- hole-below:
; CHECK: high at 288:
; CHECK: low at 0:
; CHECK: @pin = internal addrspace(3) global [32 x i8] poison, align 4, !absolute_symbol !{i32 256, i32 257}
@pin = internal addrspace(3) global [32 x i8] poison, align 4, !absolute_symbol !{i32 256, i32 257}
@low = internal addrspace(3) global [200 x i8] poison, align 4
@high = internal addrspace(3) global [100 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @pin, align 1
  store volatile i8 1, ptr addrspace(3) @low, align 1
  store volatile i8 1, ptr addrspace(3) @high, align 1
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- claimed-bytes
; The kernel claims 128 bytes that no variable explains.
; CHECK-LABEL: --- claimed-bytes:
; CHECK: a at 128:
@a = internal addrspace(3) global [16 x i8] poison, align 4

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

attributes #0 = { "amdgpu-lds-size"="128" "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- overlap-in-one-kernel --refused
; CHECK-LABEL: --- overlap-in-one-kernel:
; CHECK: @a and @b {{.*}} kernel @k
@a = internal addrspace(3) global [32 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [32 x i8] poison, align 4, !absolute_symbol !{i32 16, i32 17}

define internal void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @b, align 1
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  call void @f()
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- overlap-in-two-kernels
; CHECK-LABEL: --- overlap-in-two-kernels:
; CHECK: @k: 48 bytes
@a = internal addrspace(3) global [32 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@b = internal addrspace(3) global [32 x i8] poison, align 4, !absolute_symbol !{i32 16, i32 17}

define amdgpu_kernel void @j() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @b, align 1
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- misaligned --refused
; CHECK-LABEL: --- misaligned:
; CHECK: @a is pinned at address 4{{.*}}alignment of 16{{.*}}@k
@a = internal addrspace(3) global [32 x i8] poison, align 16, !absolute_symbol !{i32 4, i32 5}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
