; A copy in a function that is not a kernel. Right: it is shared out only if every caller is known, the whole group
; makes every call with the same operands, and a barrier is safe after all that the callers did before.
; RUN: ldslower %s --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16

; The one caller is a kernel, and all call.
; COPY-LABEL: define {{.*}} @called_by_all(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define internal void @called_by_all(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @called_by_all_caller(ptr addrspace(1) %io) {
  call void @called_by_all(ptr addrspace(1) %io)
  ret void
}

; Another module may call it from one work-item.
; COPY-LABEL: define {{.*}} @exported.lowered(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define void @exported(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @exported_caller(ptr addrspace(1) %io) {
  call void @exported(ptr addrspace(1) %io)
  ret void
}

; So may whoever gets its address.
; COPY-LABEL: define {{.*}} @address_taken(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @address_taken(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @address_taken_caller(ptr addrspace(1) %io) {
  call void @address_taken(ptr addrspace(1) %io)
  store ptr @address_taken, ptr addrspace(1) %io
  ret void
}

; Only the first wave calls.
; COPY-LABEL: define {{.*}} @called_by_some(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @called_by_some(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @called_by_some_caller(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %taken, label %next
taken:
  call void @called_by_some(ptr addrspace(1) %io)
  br label %next
next:
  ret void
}

; Each work-item passes its own source.
; COPY-LABEL: define {{.*}} @own_source(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @own_source(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @own_source_caller(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %io, i32 %t
  call void @own_source(ptr addrspace(1) %own)
  ret void
}

; One such call among others is enough.
; COPY-LABEL: define {{.*}} @own_source_once(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @own_source_once(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @own_source_once_caller(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %io, i32 %t
  call void @own_source_once(ptr addrspace(1) %own)
  call void @own_source_once(ptr addrspace(1) %io)
  ret void
}

; The call does not match the definition, so nothing is known of the parameters.
; COPY-LABEL: define {{.*}} @other_parameters(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @other_parameters() {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) null, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @other_parameters_caller() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @other_parameters(i32 %t)
  ret void
}

; The flat pointer points into global memory.
; COPY-LABEL: define {{.*}} @flat_global(
; COPY: s.barrier
define internal void @flat_global(ptr %flat) {
  call void @llvm.memcpy.p3.p0.i32(ptr addrspace(3) @a, ptr %flat, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @flat_global_caller(ptr addrspace(1) %io) {
  %flat = addrspacecast ptr addrspace(1) %io to ptr
  call void @flat_global(ptr %flat)
  ret void
}

; The same private address names other bytes in each work-item.
; COPY-LABEL: define {{.*}} @flat_private(
; COPY: call void @llvm.memcpy.p3.p0
define internal void @flat_private(ptr %flat) {
  call void @llvm.memcpy.p3.p0.i32(ptr addrspace(3) @a, ptr %flat, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @flat_private_caller(i32 %n) {
  %slot = inttoptr i32 %n to ptr addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @flat_private(ptr %flat)
  ret void
}

; Each work-item gets its own copy of a byval argument.
; COPY-LABEL: define {{.*}} @by_value(
; COPY: call void @llvm.memcpy.p3.p0
define internal void @by_value(ptr byval([4096 x i8]) %flat) {
  call void @llvm.memcpy.p3.p0.i32(ptr addrspace(3) @a, ptr %flat, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @by_value_caller(ptr addrspace(1) %io) {
  %flat = addrspacecast ptr addrspace(1) %io to ptr
  call void @by_value(ptr byval([4096 x i8]) %flat)
  ret void
}

; Only a kernel's own aggregate arguments are sure to come from the host.
; COPY-LABEL: define {{.*}} @in_a_struct(
; COPY: call void @llvm.memcpy.p3.p0
define internal void @in_a_struct({ ptr } %pair) {
  %flat = extractvalue { ptr } %pair, 0
  call void @llvm.memcpy.p3.p0.i32(ptr addrspace(3) @a, ptr %flat, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @in_a_struct_caller(i32 %n) {
  %slot = inttoptr i32 %n to ptr addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %pair = insertvalue { ptr } poison, ptr %flat, 0
  call void @in_a_struct({ ptr } %pair)
  ret void
}

; The later waves wait in the caller, for a flag that is set after the call.
; COPY-LABEL: define {{.*}} @after_a_spin(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @after_a_spin(ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @after_a_spin_caller(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @after_a_spin(ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

; All load the same pointer.
; COPY-LABEL: define {{.*}} @loads_its_source(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define internal void @loads_its_source(ptr addrspace(1) %table) {
  %io = load ptr addrspace(1), ptr addrspace(1) %table
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @loads_its_source_caller(ptr addrspace(1) %io) {
  call void @loads_its_source(ptr addrspace(1) %io)
  ret void
}

; The caller orders its waves through memory, so they may load different pointers.
; COPY-LABEL: define {{.*}} @loads_beside_a_wait(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @loads_beside_a_wait(ptr addrspace(1) %table) {
  %io = load ptr addrspace(1), ptr addrspace(1) %table
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @loads_beside_a_wait_caller(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %seen, ptr addrspace(1) %flag
  call void @loads_beside_a_wait(ptr addrspace(1) %io)
  ret void
}

; The depth of the recursion is not known to be the same for all.
; COPY-LABEL: define {{.*}} @recursive(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal void @recursive(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  %first = icmp ult i32 %t, 64
  br i1 %first, label %taken, label %next
taken:
  call void @recursive(ptr addrspace(1) %io)
  br label %next
next:
  ret void
}
define amdgpu_kernel void @recursive_caller(ptr addrspace(1) %io) {
  call void @recursive(ptr addrspace(1) %io)
  ret void
}

; A scatter needs no barrier, but all lanes must call.
; COPY-LABEL: define {{.*}} @scatter_by_all(
; COPY: store i32
define internal void @scatter_by_all() {
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}
define amdgpu_kernel void @scatter_by_all_caller() {
  call void @scatter_by_all()
  ret void
}

; The lanes that do not call would leave their elements out.
; COPY-LABEL: define {{.*}} @scatter_by_some(
; COPY: call void @llvm.masked.scatter
define internal void @scatter_by_some() {
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}
define amdgpu_kernel void @scatter_by_some_caller() {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp ult i32 %t, 2
  br i1 %first, label %taken, label %next
taken:
  call void @scatter_by_some()
  br label %next
next:
  ret void
}

define internal void @signal(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}
