; The arrays of @big are in use together, and do not fit. @small fits.
target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [40000 x i8] poison
@second = internal addrspace(3) global [30000 x i8] poison
@third = internal addrspace(3) global [64 x i8] poison

define amdgpu_kernel void @big(ptr addrspace(1) %out) #0 {
  store volatile ptr addrspace(3) @first, ptr addrspace(1) %out
  store volatile ptr addrspace(3) @second, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @small(ptr addrspace(1) %out) #0 {
  store volatile ptr addrspace(3) @third, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
