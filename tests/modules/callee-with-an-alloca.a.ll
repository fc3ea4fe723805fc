; A kernel whose callee, in another module, has a private array.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare hidden i32 @pick(i32) "amdgpu-no-workitem-id-y" "amdgpu-no-lds-kernel-id" convergent
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 "amdgpu-flat-work-group-size"="1,16" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = urem i32 %id, 7
  %value = call i32 @pick(i32 %i)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %slot
  ret void
}
attributes #0 = { noinline "target-cpu"="gfx90a" }
