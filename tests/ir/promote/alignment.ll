; Without `align` a struct is aligned to 8. A slot keeps that where a callee may rely on it, and otherwise every
; access is told the lower alignment.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

define internal void @put(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  store i64 0, ptr addrspace(5) %p, align 8
  ret void
}

; CHECK-LABEL: @passed(
; CHECK: mul nuw nsw i32 %{{.*}}, {{16|24}}{{$}}
define amdgpu_kernel void @passed(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, i32, i32 }, addrspace(5)
  call void @put(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @in_sight(
; CHECK: mul nuw nsw i32 %{{.*}}, 12{{$}}
; CHECK: store i64 0, ptr addrspace(3) %a, align 4
define amdgpu_kernel void @in_sight(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, i32, i32 }, addrspace(5)
  store i64 0, ptr addrspace(5) %a, align 8
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK: store atomic i64 0, ptr addrspace(3) %a monotonic, align 8
define amdgpu_kernel void @atomic(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, i32, i32 }, align 8, addrspace(5)
  store atomic i64 0, ptr addrspace(5) %a monotonic, align 8
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
