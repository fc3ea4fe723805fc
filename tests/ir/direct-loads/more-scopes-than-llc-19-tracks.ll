; The kernel fills more variables than llc 19 tracks scopes.
; Right: the read waits for all the loads.
; RUN: ldslower %s --no-overlay -o - | llc-19 | filecheck %s

; CHECK-COUNT-11: {{buffer_load.* lds}}
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NOT: {{load_lds|buffer_load.* lds}}
; CHECK: ds_read

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "target-cpu"="gfx942" }
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
@v0 = internal addrspace(3) global [64 x i32] poison, align 4
@v1 = internal addrspace(3) global [64 x i32] poison, align 4
@v2 = internal addrspace(3) global [64 x i32] poison, align 4
@v3 = internal addrspace(3) global [64 x i32] poison, align 4
@v4 = internal addrspace(3) global [64 x i32] poison, align 4
@v5 = internal addrspace(3) global [64 x i32] poison, align 4
@v6 = internal addrspace(3) global [64 x i32] poison, align 4
@v7 = internal addrspace(3) global [64 x i32] poison, align 4
@v8 = internal addrspace(3) global [64 x i32] poison, align 4
@v9 = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(8) %r, i1 %d) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %s = select i1 %d, ptr addrspace(3) @a, ptr addrspace(3) @b
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) %s, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v0, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v1, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v2, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v3, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v4, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v5, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v6, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v7, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v8, i32 4, i32 %t, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @v9, i32 4, i32 %t, i32 0, i32 0, i32 0)
  %p = getelementptr inbounds i32, ptr addrspace(3) @v9, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
