; The launch adds to the frame.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [1024 x i8] poison
@rest = external addrspace(3) global [0 x i8]

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store volatile ptr addrspace(3) @tile, ptr addrspace(1) %out
  store volatile ptr addrspace(3) @rest, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
