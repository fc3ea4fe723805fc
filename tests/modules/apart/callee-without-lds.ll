; @mirror gives 127 - t for the work-item's id t, without LDS. The module has a kernel of its own.
source_filename = "callee"
target triple = "amdgcn-amd-amdhsa"

define hidden i32 @mirror(i32 %t) noinline #0 {
  %other = sub i32 127, %t
  ret i32 %other
}

define protected amdgpu_kernel void @other(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %value = call i32 @mirror(i32 %t)
  store i32 %value, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
