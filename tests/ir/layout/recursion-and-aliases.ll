; @k reaches @deep through an alias and a cycle of calls. Right: its frame holds that and nothing else, under every
; strategy.
; RUN: for strategy in auto table module; do cases %s --verify ir --strategy $strategy | filecheck %s || exit; done

target triple = "amdgcn-amd-amdhsa"

; CHECK: @k: 64 bytes
@deep = internal addrspace(3) global [64 x i8] poison, align 4
@elsewhere = internal addrspace(3) global [4096 x i8] poison, align 4
@other_name = internal alias void (), ptr @even

define internal void @even() #0 {
  call void @odd()
  ret void
}

define internal void @odd() #0 {
  call void @even()
  store volatile i8 1, ptr addrspace(3) @deep, align 1
  ret void
}

define amdgpu_kernel void @k() #0 {
  call void @other_name()
  ret void
}

define amdgpu_kernel void @other() #0 {
  store volatile i8 1, ptr addrspace(3) @elsewhere, align 1
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
