; @f has a slice and compares it with null. A kernel that is added later calls @f too. Right: its slice is not at
; address 0 either. If the new kernel can have no slices, it is refused.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/first.ll --strategy table -o %t/once.ll
; RUN: cat %t/once.ll %t/new.ll | ldslower - -o %t/twice.ll && execute %t/twice.ll --group 1 --numbers 1 --expect 0
; RUN: cat %t/once.ll %t/by-number.ll | not ldslower - -o %t/refused.ll 2>&1 | filecheck %s
; CHECK: allocas{{.*}}@k{{.*}}by number

;--- first.ll
target triple = "amdgcn-amd-amdhsa"
define internal void @f(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %a.first = load i32, ptr addrspace(5) %a
  store volatile i32 %a.first, ptr addrspace(1) %out
  %null = icmp eq ptr addrspace(5) %a, null
  %flag = zext i1 %null to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @old(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- new.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- by-number.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  store i32 1, ptr addrspace(3) inttoptr (i32 8 to ptr addrspace(3))
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}
