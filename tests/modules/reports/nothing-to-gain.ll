; Both arrays together fill less than a granule.
target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [64 x i8] poison
@second = internal addrspace(3) global [128 x i8] poison

define amdgpu_kernel void @k(i32 %i) #0 {
  %p = getelementptr i8, ptr addrspace(3) @first, i32 %i
  store volatile i8 1, ptr addrspace(3) %p
  %q = getelementptr i8, ptr addrspace(3) @second, i32 %i
  store volatile i8 2, ptr addrspace(3) %q
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
