; Each kernel fills a variable by a direct-to-LDS load, and reads it with !tbaa. llc alone loses some of these waits.
; Right: every read waits for the load, under every strategy and after opt.
; RUN: for s in auto table module; do ldslower %s --strategy $s --whole-program -o %t.ll && ldslower check %t.ll && llc-22 < %t.ll | filecheck %s && opt-22 -O2 %t.ll | llc-22 | filecheck %s || exit; done

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [128 x i32] poison, align 4
@b = internal addrspace(3) global [128 x i32] poison, align 4
@named = internal addrspace(3) global [128 x i32] poison, align 4
@pinned = internal addrspace(3) global [128 x i32] poison, align 4, !absolute_symbol !3
@dynamic = external addrspace(3) global [0 x i32], align 4

define internal void @fetch(ptr addrspace(1) %in, ptr addrspace(3) %to) alwaysinline #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  ret void
}

define void @fetch_named(ptr addrspace(1) %in) alwaysinline #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @named, i32 4, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: {{^}}past_four_bytes:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @past_four_bytes(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @b, i32 4, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @b, i32 8), i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}selected:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @selected(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  %c = icmp eq i32 %n, 0
  %to = select i1 %c, ptr addrspace(3) @a, ptr addrspace(3) @b
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}as_argument:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @as_argument(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @fetch(ptr addrspace(1) %in, ptr addrspace(3) @b)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}in_callee:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @in_callee(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @fetch_named(ptr addrspace(1) %in)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @named, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}into_pin:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @into_pin(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @pinned, i32 4, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @pinned, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}into_dynamic:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @into_dynamic(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @dynamic, i32 4, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @dynamic, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}generic:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @generic(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %in, ptr addrspace(3) @b, i32 4, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}raw_buffer:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @raw_buffer(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @b, i32 4, i32 %t, i32 0, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}struct_buffer:
; CHECK: {{load_lds|buffer_load.* lds}}
; CHECK-NOT: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read
define amdgpu_kernel void @struct_buffer(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @b, i32 4, i32 0, i32 %t, i32 0, i32 0, i32 0)
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %p, !tbaa !0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
!3 = !{i32 2048, i32 2049}
