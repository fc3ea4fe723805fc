; The alloca belongs to @f, and only @g accesses it.
target triple = "amdgcn-amd-amdhsa"

define internal void @f(i32 %i) {
  %a = alloca [2 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  call void @g(ptr addrspace(5) %p)
  ret void
}

define internal void @g(ptr addrspace(5) %p) {
  store i32 1, ptr addrspace(5) %p
  ret void
}

define amdgpu_kernel void @k(i32 %i) #0 {
  call void @f(i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
