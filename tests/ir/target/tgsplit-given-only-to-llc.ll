; The module names no processor, so llc may be told to use tgsplit mode, in which a kernel has no LDS.
; Right: a kernel without LDS gains none from a guess, but does once the processor is named.
; RUN: ldslower %s -o - | llc-22 -mcpu=gfx942 -mattr=+tgsplit | holds 'group_segment_fixed_size 0'
; RUN: ldslower %s --mcpu gfx942 -o - | holds amdgpu-lds-size

target triple = "amdgcn-amd-amdhsa"
define internal i32 @pick(i32 %t, i32 %n) noinline {
  %array = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %at = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %n
  store i32 %t, ptr addrspace(5) %at, align 4
  %low = and i32 %n, 3
  %again = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %low
  %x = load i32, ptr addrspace(5) %again, align 4
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @pick(i32 %t, i32 %n)
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to, align 4
  ret void
}
