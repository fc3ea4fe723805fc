; Each kernel but the first does one thing with its alloca that is wrong, or cannot be written, with an LDS address.
; RUN: ldslower %s --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @plain(
; CHECK: %a = getelementptr
define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

; CHECK-LABEL: @stored(
; CHECK: %a = alloca
define amdgpu_kernel void @stored(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store ptr addrspace(5) %a, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK: %a = alloca
define amdgpu_kernel void @volatile(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store volatile i32 0, ptr addrspace(5) %a
  ret void
}

; CHECK-LABEL: @cast_back(
; CHECK: %a = alloca
define amdgpu_kernel void @cast_back(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %f = addrspacecast ptr addrspace(5) %a to ptr
  %p = addrspacecast ptr %f to ptr addrspace(5)
  store i32 0, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @merged(
; CHECK: %a = alloca
define amdgpu_kernel void @merged(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %other = load ptr addrspace(5), ptr addrspace(1) %out
  %c = icmp eq i32 %i, 0
  %p = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %other
  store i32 0, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @said_not_to_be_lds(
; CHECK: %a = alloca
define amdgpu_kernel void @said_not_to_be_lds(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %f = addrspacecast ptr addrspace(5) %a to ptr
  %old = atomicrmw add ptr %f, i32 1 monotonic, !noalias.addrspace !{i32 3, i32 4}
  ret void
}

; CHECK-LABEL: @of_variable_size(
; CHECK: %a = alloca
define amdgpu_kernel void @of_variable_size(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, i32 }, i32 %i, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  ret void
}

; CHECK-LABEL: @allocated_in_a_loop(
; CHECK: %a = alloca
define amdgpu_kernel void @allocated_in_a_loop(ptr addrspace(1) %out, i32 %i) #0 {
  br label %loop
loop:
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %c = icmp eq i32 %i, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @not_optimised(
; CHECK: %a = alloca
define amdgpu_kernel void @not_optimised(ptr addrspace(1) %out, i32 %i) noinline optnone #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

; CHECK-LABEL: @turned_off(
; CHECK: %a = alloca
define amdgpu_kernel void @turned_off(ptr addrspace(1) %out, i32 %i) #0 "target-features"="-promote-alloca" {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
