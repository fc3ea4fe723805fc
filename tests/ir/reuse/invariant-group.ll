; If @a and @b shared bytes, a later opt -O2 would merge the two !invariant.group loads.
; Right: with 128 work-items out[t] = 21, also after opt -O2.
; RUN: ldslower %s -o - | opt-22 -O2 -S -o %t.ll && execute %t.ll --group 128 --expect 21
; RUN: emulate %t.ll --group 128 --expect 21

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [128 x i32] poison, align 16
@b = internal addrspace(3) global [128 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %r = xor i32 %t, 127
  %wa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %r
  store i32 1, ptr addrspace(3) %wa, align 4
  call void @sync()
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %x = load i32, ptr addrspace(3) %pa, align 4, !invariant.group !0
  call void @sync()
  %wb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %r
  store i32 20, ptr addrspace(3) %wb, align 4
  call void @sync()
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  %y = load i32, ptr addrspace(3) %pb, align 4, !invariant.group !0
  %s = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %s, ptr addrspace(1) %o, align 4
  ret void
}
define internal void @sync() convergent #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
!0 = !{}
