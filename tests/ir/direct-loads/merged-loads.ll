; opt merges two loads, and keeps only the scopes of the domains that both have.
; Right: the read waits.
; RUN: ldslower %s -o - | opt-22 -O2 | llc-22 | filecheck %s

; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NOT: {{load_lds|buffer_load.* lds}}
; CHECK: ds_read

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "target-cpu"="gfx942" }
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i1 %c, i1 %d) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %s = select i1 %d, ptr addrspace(3) @a, ptr addrspace(3) @b
  br i1 %c, label %l, label %r
l:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  br label %j
r:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) %s, i32 4, i32 0, i32 0)
  br label %j
j:
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
