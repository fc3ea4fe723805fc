; The functions state no target features, so the command's hold. Under -mtgsplit a work-group has no common LDS,
; and the alloca must stay in scratch.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %a = alloca [5 x i32], align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @fill(ptr addrspace(5) %a, i32 %t)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %n
  %v = load i32, ptr addrspace(5) %p
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %v, ptr addrspace(1) %o
  ret void
}
define internal void @fill(ptr addrspace(5) %a, i32 %t) noinline {
  %i = urem i32 %t, 5
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %p
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
