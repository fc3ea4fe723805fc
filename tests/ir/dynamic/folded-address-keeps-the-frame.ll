; opt folds the address of dynamic LDS. If no mention of it were left, llc would promote %a onto it.
; Right: the frame does not grow.
; RUN: ldslower %s -o - | opt-22 -O2 -S -o %t.ll && size=$(grep -o 'amdgpu-lds-size"="[0-9]*' %t.ll | grep -o '[0-9]*$') && llc-22 < %t.ll | grep "group_segment_fixed_size $size$"

target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@dyn = external addrspace(3) global [0 x i8], align 16
@dyn2 = external addrspace(3) global [0 x i32], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(3) @s
  %i = and i32 %n, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %p, align 4
  %b = ptrtoint ptr addrspace(3) @dyn to i32
  %b1 = add i32 %b, 63
  %b2 = and i32 %b1, -64
  %d = inttoptr i32 %b2 to ptr addrspace(3)
  %e = getelementptr i32, ptr addrspace(3) %d, i32 %t
  store volatile i32 777, ptr addrspace(3) %e, align 4
  %j = urem i32 %n, 5
  %z = ptrtoint ptr addrspace(3) @dyn2 to i32
  %z2 = getelementptr i32, ptr addrspace(1) %out, i32 100
  %z0 = add i32 %z, 63
  %z1 = and i32 %z0, -64
  store i32 %z1, ptr addrspace(1) %z2
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %x = load i32, ptr addrspace(5) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
