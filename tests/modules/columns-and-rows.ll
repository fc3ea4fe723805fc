; A column of the tile lies in one bank, and a row in all of them.
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [64 x float]] poison, align 4

define amdgpu_kernel void @columns(ptr addrspace(1) %out) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(3) @tile, i32 %item
  store float 1.0, ptr addrspace(3) %own
  %read = getelementptr [64 x float], ptr addrspace(3) @tile, i32 %item, i32 0
  %value = load float, ptr addrspace(3) %read
  store float %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @rows(ptr addrspace(1) %out) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(3) @tile, i32 %item
  store float 1.0, ptr addrspace(3) %own
  %read = getelementptr [64 x float], ptr addrspace(3) @tile, i32 0, i32 %item
  %value = load float, ptr addrspace(3) %read
  store float %value, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
