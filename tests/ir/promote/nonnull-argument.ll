; Address 0 is null, so a slice that is passed as nonnull does not start there.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

define internal void @put(ptr addrspace(5) nonnull %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @k(
; CHECK: getelementptr inbounds (i8, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds, i32 4)
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  call void @put(ptr addrspace(5) %a)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
