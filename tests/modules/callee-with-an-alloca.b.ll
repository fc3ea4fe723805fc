; Each work-item reads back what it put into its own array.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define hidden i32 @pick(i32 %i) #0 {
  %array = alloca [24 x i32], align 4, addrspace(5)
  %slot = getelementptr inbounds [24 x i32], ptr addrspace(5) %array, i32 0, i32 %i
  store i32 %i, ptr addrspace(5) %slot
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %again = call i32 @llvm.amdgcn.workitem.id.x()
  %rest = urem i32 %again, 7
  %same = getelementptr inbounds [24 x i32], ptr addrspace(5) %array, i32 0, i32 %rest
  %value = load i32, ptr addrspace(5) %same
  ret i32 %value
}
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { noinline "target-cpu"="gfx90a" }
