; In a function the pointer to the arguments is null, so the body cannot move into one.
; Right: a refusal.
; RUN: not ldslower %s --verify none -o %t.ll 2> %t.txt && holds "argument segment" %t.txt

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @inner(ptr addrspace(1) %out, ptr addrspace(4) byref([4 x i32]) align 4 %s) noinline #0 {
  %p = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %q = getelementptr i8, ptr addrspace(4) %p, i64 8
  %x = load i32, ptr addrspace(4) %q
  store i32 %x, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) byref([4 x i32]) align 4 %s) #0 {
  call amdgpu_kernel void @inner(ptr addrspace(1) %out, ptr addrspace(4) byref([4 x i32]) align 4 %s) alwaysinline
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
