; The whole group reaches each copy. Right: it is shared out only if all work-items would move the very same bytes,
; and in pieces no wider than LDS is aligned for.
; RUN: ldslower %s --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16

; All operands are uniform, and @a is aligned for the widest access.
; COPY-LABEL: define {{.*}} @same_for_all(
; COPY: store {{.*}}, ptr addrspace(3) {{.*}}, align 16{{$}}
define amdgpu_kernel void @same_for_all(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 1024, i1 false)
  ret void
}

; Each work-item has its own target.
; COPY-LABEL: define {{.*}} @own_target(
; COPY-NOT: s.barrier
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @own_target(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i8, ptr addrspace(3) @a, i32 %t
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %own, ptr addrspace(1) %io, i32 1024, i1 false)
  ret void
}

; Each has its own source.
; COPY-LABEL: define {{.*}} @own_source(
; COPY-NOT: s.barrier
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @own_source(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i8, ptr addrspace(1) %io, i32 %t
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %own, i32 1024, i1 false)
  ret void
}

; Each has its own length.
; COPY-LABEL: define {{.*}} @own_length(
; COPY-NOT: s.barrier
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @own_length(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 %t, i1 false)
  ret void
}

; Every volatile access must happen.
; COPY-LABEL: define {{.*}} @volatile(
; COPY-NOT: s.barrier
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @volatile(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 1024, i1 true)
  ret void
}

; The same private address names other bytes in each work-item.
; COPY-LABEL: define {{.*}} @private_source(
; COPY-NOT: s.barrier
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @private_source(i32 %n) {
  %slot = inttoptr i32 %n to ptr addrspace(5)
  call void @llvm.memcpy.p3.p5.i32(ptr addrspace(3) @a, ptr addrspace(5) %slot, i32 1024, i1 false)
  ret void
}

; One side of the select is private.
; COPY-LABEL: define {{.*}} @perhaps_private_source(
; COPY-NOT: s.barrier
; COPY: call void @llvm.memcpy
define amdgpu_kernel void @perhaps_private_source(ptr addrspace(1) %io, i32 %n) {
  %slot = inttoptr i32 %n to ptr addrspace(5)
  %private = addrspacecast ptr addrspace(5) %slot to ptr
  %global = addrspacecast ptr addrspace(1) %io to ptr
  %first = icmp eq i32 %n, 0
  %either = select i1 %first, ptr %global, ptr %private
  call void @llvm.memcpy.p3.p0.i32(ptr addrspace(3) @a, ptr %either, i32 1024, i1 false)
  ret void
}

; The offset leaves an alignment of 4.
; COPY-LABEL: define {{.*}} @constant_offset(
; COPY: store {{.*}}, ptr addrspace(3) {{.*}}, align 4{{$}}
define amdgpu_kernel void @constant_offset(ptr addrspace(1) %io) {
  %place = getelementptr i8, ptr addrspace(3) @a, i32 4
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %place, ptr addrspace(1) %io, i32 1024, i1 false)
  ret void
}

; So does an unknown number of words.
; COPY-LABEL: define {{.*}} @variable_offset(
; COPY: store {{.*}}, ptr addrspace(3) {{.*}}, align 4{{$}}
define amdgpu_kernel void @variable_offset(ptr addrspace(1) %io, i32 %n) {
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %n
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %place, ptr addrspace(1) %io, i32 1024, i1 false)
  ret void
}

; A sum is as aligned as its less aligned term.
; COPY-LABEL: define {{.*}} @sum(
; COPY: store {{.*}}, ptr addrspace(3) {{.*}}, align 4{{$}}
define amdgpu_kernel void @sum(ptr addrspace(1) %io, i32 %n) {
  %rows = shl i32 %n, 4
  %offset = add i32 %rows, 4
  %place = getelementptr i8, ptr addrspace(3) @a, i32 %offset
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %place, ptr addrspace(1) %io, i32 1024, i1 false)
  ret void
}

; A select is as aligned as its less aligned side.
; COPY-LABEL: define {{.*}} @choice(
; COPY: store {{.*}}, ptr addrspace(3) {{.*}}, align 4{{$}}
define amdgpu_kernel void @choice(ptr addrspace(1) %io, i32 %n) {
  %first = icmp eq i32 %n, 0
  %offset = select i1 %first, i32 16, i32 4
  %place = getelementptr i8, ptr addrspace(3) @a, i32 %offset
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %place, ptr addrspace(1) %io, i32 1024, i1 false)
  ret void
}
