; The IR is valid, but llc knows no constraint Z.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i8] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store volatile ptr addrspace(3) @tile, ptr addrspace(1) %out
  call void asm sideeffect "", "Z"(i32 0)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
