; @k gives work-item t the value 1001 * (127 - t), without LDS of its own.
source_filename = "caller"
target triple = "amdgcn-amd-amdhsa"
declare hidden i32 @mirror(i32) convergent

define protected amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = sub i32 127, %t
  %small = call i32 @mirror(i32 %t)
  %large = mul i32 %other, 1000
  %sum = add i32 %large, %small
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %to, align 4
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
