; The first copy can be distributed. The second is volatile.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4096 x i8] poison, align 16

declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)

define amdgpu_kernel void @k(ptr addrspace(1) %in) #0 {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @tile, ptr addrspace(1) %in, i32 4096, i1 false)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @tile, ptr addrspace(1) %in, i32 512, i1 true)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
