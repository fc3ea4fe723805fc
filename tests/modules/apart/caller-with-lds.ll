; @k gives work-item t the value 1001 * (127 - t), with LDS of its own.
source_filename = "caller"
target triple = "amdgcn-amd-amdhsa"
@kept = internal addrspace(3) global [128 x i32] poison, align 4
declare hidden i32 @mirror(i32) convergent

define protected amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = sub i32 127, %t
  %own = mul i32 %t, 1000
  %mine = getelementptr inbounds i32, ptr addrspace(3) @kept, i32 %t
  %theirs = getelementptr inbounds i32, ptr addrspace(3) @kept, i32 %other
  store i32 %own, ptr addrspace(3) %mine, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %small = call i32 @mirror(i32 %t)
  %large = load i32, ptr addrspace(3) %theirs, align 4
  %sum = add i32 %large, %small
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %to, align 4
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
