; The kernel has HIP's default bound. Three groups fit, so the waves depend on the size of a group.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [20000 x i8] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store volatile ptr addrspace(3) @tile, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,1024" }
