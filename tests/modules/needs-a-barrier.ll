; The two tiles fit only if a barrier is added between their uses, which follow a copy that --distribute shares out.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [10000 x i32] poison, align 16
@b = internal addrspace(3) global [10000 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "target-cpu"="gfx90a" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 16 @a, ptr addrspace(1) align 16 %in, i32 4096, i1 false)
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  %q = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %x, ptr addrspace(3) %q, align 4
  %y = load i32, ptr addrspace(3) %q, align 4
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %o, align 4
  ret void
}
