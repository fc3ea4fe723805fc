; llc gives 0 for groupstaticsize outside a kernel. Right: the frame of whichever kernel calls.
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll
; RUN: execute %t.ll --kernel ka --group 1 --expect 20 && execute %t.ll --kernel kb --group 1 --expect 300

target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.groupstaticsize()
@a = internal addrspace(3) global [20 x i8] poison, align 4
@b = internal addrspace(3) global [300 x i8] poison, align 4

define internal i32 @size() #0 {
  %1 = call i32 @llvm.amdgcn.groupstaticsize()
  ret i32 %1
}

define amdgpu_kernel void @ka(ptr addrspace(1) %out) #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  %n = call i32 @size()
  store i32 %n, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @kb(ptr addrspace(1) %out) #0 {
  store volatile i8 1, ptr addrspace(3) @b, align 1
  %n = call i32 @size()
  store i32 %n, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,1" }
