; clang 19 lets an OpenCL kernel call another, so a link can bring a caller with larger groups and a frame of its own.
; The code of @k has slices for 32 work-items, or its frame's size as the address of dynamic LDS.
; Right: a refusal.
; RUN: for feature in SLICE DYNAMIC; do sed "s/^  ; $feature://" %s | ldslower - --verify none -o - | sed 's/^; CALLER://' | not ldslower - --verify none -o %t.ll 2> %t.txt && filecheck %s < %t.txt || exit; done

; CHECK: kernel @k is now called, {{.*}}original modules

target triple = "amdgcn-amd-amdhsa"
@dynamic = external addrspace(3) global [0 x i32], align 4
@own = internal addrspace(3) global [64 x i32] poison, align 4
define internal void @f() #0 {
  ret void
}
define amdgpu_kernel void @k(i32 %i) #0 {
  ; SLICE: %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  ; SLICE: %at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  ; SLICE: store i32 %i, ptr addrspace(5) %at
  ; DYNAMIC: store i32 %i, ptr addrspace(3) @dynamic
  call void @f()
  ret void
}
; CALLER: define amdgpu_kernel void @caller() "target-cpu"="gfx90a" { store i32 1, ptr addrspace(3) @own call amdgpu_kernel void @k(i32 1) ret void }
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,32" }
