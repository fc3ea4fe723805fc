; LLVM 19 lets a kernel be called. A kernel's signature belongs to the host, so only
; its body, now a function, takes the slice.
; RUN: ldslower %s --verify none -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @k(
; CHECK: call {{.*}}@inner.body{{.*}}(ptr addrspace(3) %a)
; CHECK: define spir_kernel void @inner(ptr addrspace(5) %p)
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call spir_kernel void @inner(ptr addrspace(5) %a)
  ret void
}

define spir_kernel void @inner(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
