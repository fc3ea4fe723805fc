; A table lookup, ours or LLVM's, makes a pointer of an integer. It is not an address by number, and a later run still
; promotes.
; RUN: ldslower %s --no-promote --strategy table --verify none -o %t.ll && holds inttoptr %t.ll
; RUN: ldslower %t.ll --verify ir -o - | filecheck %s
; RUN: opt-22 -S -passes=amdgpu-lower-module-lds -amdgpu-lower-module-lds-strategy=table %s | ldslower - --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global i32 poison, align 4
@w = internal addrspace(3) global [4 x i32] poison, align 16

define internal void @touch() #0 {
  store i32 1, ptr addrspace(3) @v
  ret void
}

; CHECK-LABEL: @k(
; CHECK: %a = getelementptr
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @touch()
  ret void
}

; CHECK-LABEL: @other(
define amdgpu_kernel void @other(ptr addrspace(1) %out, i32 %i) #0 {
  store i32 1, ptr addrspace(3) @w
  call void @touch()
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
