; The kernel has the size of its frame in its code, as the address of dynamic LDS. An edit gives it a new variable.
; Right: a refusal.
; RUN: ldslower %s -o - | sed 's/^  %m = /  store volatile i32 1, ptr addrspace(3) @new\n&/' | not ldslower - -o %t.ll 2> %t.txt && filecheck %s < %t.txt

; CHECK: must grow{{.*}}original modules

target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@new = internal addrspace(3) global i32 poison, align 4
@dyn = external addrspace(3) global [0 x i32], align 4
define hidden void @fill(ptr addrspace(3) %b, i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) %b, i32 %t
  store i32 777, ptr addrspace(3) %p, align 4
  ret void
}
define protected amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %ps = getelementptr inbounds i32, ptr addrspace(3) @s, i32 %t
  store i32 %t, ptr addrspace(3) %ps, align 4
  call void @fill(ptr addrspace(3) @dyn, i32 %t)
  %m = lshr i32 %n, 8
  %u = add i32 %t, %m
  %q = getelementptr inbounds i32, ptr addrspace(3) @s, i32 %u
  %x = load i32, ptr addrspace(3) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
