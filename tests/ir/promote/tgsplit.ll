; In tgsplit mode no LDS is allocated, so neither we nor llc may promote, in a kernel or in its callees. The last
; mention of the feature decides.
; RUN: ldslower %s --verify ir -o %t.ll && filecheck %s < %t.ll
; RUN: llc-22 %t.ll -o - | grep -c 'group_segment_fixed_size 0' | grep -qx 3
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: ldslower %s --verify none --mattr=+tgsplit -o - | not holds '^ *%a = getelementptr'

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define internal void @callee(
; CHECK: %a = alloca
define internal void @callee(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: define internal void @inlined(
; CHECK: %a = alloca
define internal void @inlined(i32 %i) alwaysinline #0 "target-features"="+tgsplit" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: @own(
; CHECK: %a = alloca
define amdgpu_kernel void @own(ptr addrspace(1) %out, i32 %i) #0 "target-features"="+tgsplit" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

define amdgpu_kernel void @calls(ptr addrspace(1) %out, i32 %i) #0 "target-features"="+tgsplit" {
  tail call void @callee(i32 %i)
  ret void
}

; CHECK-LABEL: @inlines(
; CHECK: @ldslower.no_promotion
define amdgpu_kernel void @inlines(ptr addrspace(1) %out, i32 %i) #0 "target-features"="+tgsplit" {
  tail call void @inlined(i32 %i)
  ret void
}

; CHECK-LABEL: @turned_off_again(
; CHECK: %a = getelementptr
define amdgpu_kernel void @turned_off_again(ptr addrspace(1) %out, i32 %i) #0 "target-features"="+tgsplit,-tgsplit" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
