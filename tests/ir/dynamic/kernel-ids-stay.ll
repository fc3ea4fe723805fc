; If dynamic LDS moved into a callee, LLVM's pass would run again and renumber the kernels.
; Right: it adds no table.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll -o - | opt-22 -O2 | opt-22 -passes=amdgpu-lower-module-lds -S -o %t/c.ll && not holds offset.table %t/c.ll

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@dyn = external addrspace(3) global [0 x i32], align 4
define internal i32 @get(i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @dyn, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
define internal void @put_j(ptr addrspace(3) %b, i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) %b, i32 %t
  store i32 %t, ptr addrspace(3) %p, align 4
  ret void
}
define amdgpu_kernel void @j(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @put_j(ptr addrspace(3) @dyn, i32 %t)
  %x = call i32 @get(i32 %t)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
define internal void @put_k(ptr addrspace(3) %b, i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) %b, i32 %t
  store i32 %t, ptr addrspace(3) %p, align 4
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @put_k(ptr addrspace(3) @dyn, i32 %t)
  %x = call i32 @get(i32 %t)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
