; A kernel argument that is `byref` in a space of 32-bit pointers is evaluated like any other pointer into that space.
; RUN: ldslower lint %s
; RUN: ldslower report %s --verify none | filecheck %s
; RUN: ldslower %s --relayout --verify none -o %t.ll
; CHECK: copy

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @copy(ptr addrspace(3) byref(i32) %given, ptr addrspace(1) %out) #0 {
  %value = load i32, ptr addrspace(3) %given
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @other_spaces(ptr addrspace(5) byref(i32) %private, ptr addrspace(6) byref(i32) %narrow,
                                        ptr addrspace(2) byref(i32) %region, ptr addrspace(3) %out) #0 {
  %first = load i32, ptr addrspace(5) %private
  %second = load i32, ptr addrspace(6) %narrow
  %third = ptrtoint ptr addrspace(2) %region to i32
  %two = add i32 %first, %second
  %three = add i32 %two, %third
  store i32 %three, ptr addrspace(3) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
