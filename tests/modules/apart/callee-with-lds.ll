; @mirror gives 127 - t for the work-item's id t, with LDS. The module has a kernel of its own.
source_filename = "callee"
target triple = "amdgcn-amd-amdhsa"
@passed = internal addrspace(3) global [128 x i32] poison, align 4

define hidden i32 @mirror(i32 %t) noinline #0 {
  %other = sub i32 127, %t
  %mine = getelementptr inbounds i32, ptr addrspace(3) @passed, i32 %t
  %theirs = getelementptr inbounds i32, ptr addrspace(3) @passed, i32 %other
  store i32 %t, ptr addrspace(3) %mine, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %value = load i32, ptr addrspace(3) %theirs, align 4
  ret i32 %value
}

define protected amdgpu_kernel void @other(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %value = call i32 @mirror(i32 %t)
  store i32 %value, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
