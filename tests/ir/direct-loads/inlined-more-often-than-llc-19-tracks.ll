; Inlining gives each copy of the load a scope of its own, and llc 19 tracks only a few.
; Right: the read waits for all the loads.
; RUN: ldslower %s -o - | llc-19 | filecheck %s

; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NOT: {{load_lds|buffer_load.* lds}}
; CHECK: ds_read

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [640 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
define internal void @fetch(ptr addrspace(8) %r, ptr addrspace(3) %l, i32 %t) alwaysinline "target-cpu"="gfx942" {
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) %l, i32 4, i32 %t, i32 0, i32 0, i32 0)
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(8) %r) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %v = shl i32 %t, 2
  store volatile i32 0, ptr addrspace(3) @b
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 0), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 64), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 128), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 192), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 256), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 320), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 384), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 448), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 512), i32 %v)
  call void @fetch(ptr addrspace(8) %r, ptr addrspace(3) getelementptr inbounds (i32, ptr addrspace(3) @a, i32 576), i32 %v)
  %i = add i32 %t, 576
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  %x = load i32, ptr addrspace(3) %p, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
