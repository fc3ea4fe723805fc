; LLVM super-aligns every variable, so a cast of a char array to a wider type works with llc alone.
; Right: it also does in the tightest frame.
; RUN: ldslower %s --strategy table -o %t.ll && execute %t.ll --group 1 --expect 8

target triple = "amdgcn-amd-amdhsa"
@odd = internal addrspace(3) global [35 x i8] poison, align 1
@bytes = internal addrspace(3) global [33 x i8] poison, align 1
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  store volatile i8 1, ptr addrspace(3) @odd, align 1
  %p = getelementptr i64, ptr addrspace(3) @bytes, i32 %n
  store volatile i64 8, ptr addrspace(3) %p, align 8
  %x = load volatile i32, ptr addrspace(3) %p, align 4
  store i32 %x, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
