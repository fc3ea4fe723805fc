; The kernel has no LDS, but its 201 VGPRs leave room for two waves.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k() #0 {
  call void asm sideeffect "", "~{v200}"()
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
