; Each copy is shared out and moves the same bytes, or stays with its reason. A marker that makes no sense is an error.
; RUN: cases %s --no-lds-in '*' --distribute --mcpu gfx942 --verify none | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x i8] poison
declare void @outside()

attributes #1 = { nounwind nosync memory(readwrite, inaccessiblemem: none) "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-dispatch-ptr" }
attributes #2 = { "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-dispatch-ptr" }

;--- own-target
; CHECK-LABEL: --- own-target:
; CHECK: bytes stays: %to may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i8, ptr addrspace(3) @tile, i32 %id
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) %to, ptr addrspace(1) %in, i64 256, i1 false)
  ret void
}

;--- own-size
; CHECK-LABEL: --- own-size:
; CHECK: size stays: %size may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %size = zext i32 %id to i64
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 %size, i1 false)
  ret void
}

;--- under-a-branch
; CHECK-LABEL: --- under-a-branch:
; CHECK: bytes stays: {{.*}}work-items{{.*}}reach
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %some, label %all
some:
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  br label %all
all:
  ret void
}

;--- after-an-early-return
; CHECK-LABEL: --- after-an-early-return:
; CHECK: bytes stays: {{.*}}work-items{{.*}}reach
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %some, label %all
some:
  ret void
all:
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}

;--- volatile
; CHECK-LABEL: --- volatile:
; CHECK: bytes stays: it is volatile
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 true)
  ret void
}

;--- small
; CHECK-LABEL: --- small:
; CHECK: bytes stays: {{.*}}too small
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 64, i1 false)
  ret void
}

;--- private
; CHECK-LABEL: --- private:
; CHECK: bytes stays: {{.*}}private
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %own = alloca [256 x i8], addrspace(5)
  call void @llvm.memcpy.p3.p5.i64(ptr addrspace(3) @tile, ptr addrspace(5) %own, i64 256, i1 false)
  ret void
}

;--- perhaps-private
; A flat pointer from memory may point into a work-item's stack.
; CHECK-LABEL: --- perhaps-private:
; CHECK: bytes stays: {{.*}}private
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %any = load ptr, ptr addrspace(1) %in
  call void @llvm.memcpy.p0.p0.i64(ptr %any, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 256, i1 false)
  ret void
}

;--- after-a-spin
; CHECK-LABEL: --- after-a-spin:
; CHECK: bytes stays: {{.*}}barrier{{.*}}loop
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  br label %spin
spin:
  %flag = load atomic i32, ptr addrspace(1) %out acquire, align 4
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %all, label %spin
all:
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}

;--- after-a-divergent-barrier
; CHECK-LABEL: --- after-a-divergent-barrier:
; CHECK: bytes stays: {{.*}}barrier{{.*}}only some
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %some, label %all
some:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %all
all:
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}

;--- inside-a-split-barrier
; CHECK-LABEL: --- inside-a-split-barrier:
; CHECK: bytes stays: {{.*}}barrier{{.*}}@llvm.amdgcn.s.barrier.signal
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  ret void
}

;--- after-an-unknown-call
; CHECK-LABEL: --- after-an-unknown-call:
; CHECK: bytes stays: {{.*}}barrier{{.*}}@outside
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @outside()
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}

;--- size-beside-an-atomic
; The atomic could order the work-items, so that they load different sizes without a race.
; CHECK-LABEL: --- size-beside-an-atomic:
; CHECK: size stays: %size may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %size = load i64, ptr addrspace(1) %in
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 %size, i1 false)
  %old = atomicrmw add ptr addrspace(1) %in, i64 1 seq_cst
  store i64 %old, ptr addrspace(1) %out
  ret void
}

;--- flat-pointers-and-a-loaded-size --run 9
; CHECK-LABEL: --- flat-pointers-and-a-loaded-size:
; CHECK: size is shared
; CHECK: bytes is shared
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %cell = getelementptr i32, ptr addrspace(1) %in, i32 999
  %size = load i32, ptr addrspace(1) %cell
  %from = addrspacecast ptr addrspace(1) %in to ptr
  call void @llvm.memcpy.p0.p0.i32(ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %from, i32 %size, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 999, i1 false)
  ret void
}

;--- fenced-barriers --run 7 --text
; Each barrier that is there serves, and gets the fences that it lacks.
; CHECK-LABEL: --- fenced-barriers:
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{acquire|s.barrier}}
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{acquire|s.barrier}}
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{fence|s.barrier}}
; CHECK: ret void
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %m = add i64 %n, 1
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 1024, i1 false)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

;--- bare-barriers --run 7 --text
; CHECK-LABEL: --- bare-barriers:
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{acquire|s.barrier}}
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{acquire|s.barrier}}
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{fence|s.barrier}}
; CHECK: ret void
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.amdgcn.s.barrier()
  %m = add i64 %n, 1
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  call void @llvm.amdgcn.s.barrier()
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 1024, i1 false)
  call void @llvm.amdgcn.s.barrier()
  ret void
}

;--- split-barriers --run 7 --text
; CHECK-LABEL: --- split-barriers:
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier.signal(i32 -1)
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier.wait(i16 -1)
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{acquire|s.barrier}}
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier.signal(i32 -1)
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier.wait(i16 -1)
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{acquire|s.barrier}}
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier.signal(i32 -1)
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier.wait(i16 -1)
; CHECK-NEXT: ) acquire
; CHECK-NOT: {{fence|s.barrier}}
; CHECK: ret void
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %m = add i64 %n, 1
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 1024, i1 false)
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  ret void
}

;--- alignment-raised --run 16
; An alignment is raised only where it is ours to raise.
; CHECK-LABEL: --- alignment-raised:
; CHECK: in pieces of 128 bits
@own = internal addrspace(3) global [1024 x i8] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @own, ptr addrspace(1) %in, i64 256, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @own, i64 256, i1 false)
  ret void
}

;--- alignment-not-raised --no-super-align
; CHECK-LABEL: --- alignment-not-raised:
; CHECK: in pieces of 32 bits
@own = internal addrspace(3) global [1024 x i8] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @own, ptr addrspace(1) %in, i64 256, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @own, i64 256, i1 false)
  ret void
}

;--- alignment-weak
; CHECK-LABEL: --- alignment-weak:
; CHECK: in pieces of 32 bits
@own = weak addrspace(3) global [1024 x i8] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @own, ptr addrspace(1) %in, i64 256, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @own, i64 256, i1 false)
  ret void
}

;--- alignment-pinned
; CHECK-LABEL: --- alignment-pinned:
; CHECK: in pieces of 64 bits
@own = addrspace(3) global [1024 x i8] poison, align 4, !absolute_symbol !{i32 8, i32 9}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @own, ptr addrspace(1) %in, i64 256, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @own, i64 256, i1 false)
  ret void
}

;--- alignment-dynamic
; CHECK-LABEL: --- alignment-dynamic:
; CHECK: in pieces of 128 bits
@own = external addrspace(3) global [0 x i8], align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @own, ptr addrspace(1) %in, i64 256, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @own, i64 256, i1 false)
  ret void
}

;--- called-by-all --run 4x2x3 --text
; The function, its callers and the calls lose what is no longer true. @bystander shares their attributes, and keeps them.
; CHECK-LABEL: --- called-by-all:
; CHECK: @inner: llvm.memcpy of 1024 bytes is shared
; CHECK: define {{.*}} @inner({{.*}}) [[MENDED:#[0-9]+]] convergent {
; CHECK: define {{.*}} @outer({{.*}}) [[MENDED]] convergent {
; CHECK: call void @inner({{.*}}) [[CALL:#[0-9]+]] convergent
; CHECK: define void @bystander() [[KEPT:#[0-9]+]] {
; CHECK: call void @outer({{.*}}) [[CALL]] convergent
; CHECK-DAG: attributes [[CALL]] = { nounwind }
; CHECK-DAG: attributes [[MENDED]] = { nounwind "target-features"="+wavefrontsize64" }
; CHECK-DAG: attributes [[KEPT]] = {{.*}}nosync
define internal void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define void @bystander() #1 {
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) #2 {
  call void @outer(ptr addrspace(1) %in) #1
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 1024, i1 false)
  ret void
}

;--- exported
; CHECK-LABEL: --- exported:
; CHECK: @inner: {{.*}} stays: {{.*}}not internal
define void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @outer(ptr addrspace(1) %in)
  ret void
}

;--- address-taken
; CHECK-LABEL: --- address-taken:
; CHECK: @inner: {{.*}} stays: {{.*}}address of @outer
define internal void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  store ptr @outer, ptr addrspace(1) %out
  ret void
}

;--- own-source-in-one-call
; CHECK-LABEL: --- own-source-in-one-call:
; CHECK: @inner: {{.*}} stays: %in may differ
define internal void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i8, ptr addrspace(1) %in, i32 %id
  call void @outer(ptr addrspace(1) %in)
  call void @outer(ptr addrspace(1) %own)
  ret void
}

;--- called-by-some
; CHECK-LABEL: --- called-by-some:
; CHECK: @inner: {{.*}} stays: {{.*}}reach{{.*}}@k
define internal void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %some, label %all
some:
  call void @outer(ptr addrspace(1) %in)
  br label %all
all:
  ret void
}

;--- called-after-an-unknown-call
; CHECK-LABEL: --- called-after-an-unknown-call:
; CHECK: @inner: {{.*}} stays: {{.*}}@outside
define internal void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @outside()
  call void @outer(ptr addrspace(1) %in)
  ret void
}

;--- recursive
; CHECK-LABEL: --- recursive:
; CHECK: @inner: {{.*}} stays: {{.*}}recursive
define internal void @inner(ptr addrspace(1) %in) #1 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}
define internal void @outer(ptr addrspace(1) %in) #1 {
  call void @outer(ptr addrspace(1) %in)
  call void @inner(ptr addrspace(1) %in) #1
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @outer(ptr addrspace(1) %in)
  ret void
}

;--- pal --mtriple amdgcn-amd-amdpal
; CHECK-LABEL: --- pal:
; CHECK: bytes stays: {{.*}}amdhsa{{.*}}!reqd_work_group_size
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}

;--- pal-with-a-size --mtriple amdgcn-amd-amdpal --text
; CHECK-LABEL: --- pal-with-a-size:
; CHECK: is shared
; CHECK-NOT: dispatch.ptr
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) !reqd_work_group_size !{i32 64, i32 2, i32 1} {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  ret void
}

;--- requested-dynamic-lds --run 33 --number 50
; CHECK-LABEL: --- requested-dynamic-lds:
; CHECK-COUNT-2: in pieces of 128 bits
declare ptr addrspace(3) @ldslower.dynamic_shared_memory(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) {
  %base = call ptr addrspace(3) @ldslower.dynamic_shared_memory(i32 16)
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) %base, ptr addrspace(1) %in, i64 %n, i1 false)
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) %base, i64 %n, i1 false)
  ret void
}

;--- bad-marker-count --refused
; CHECK-LABEL: --- bad-marker-count:
; CHECK: error: {{.*}}but has 4 arguments
declare void @ldslower.copy.x(...)
define amdgpu_kernel void @k() {
  call void (...) @ldslower.copy.x(ptr null, ptr null, i64 4, i64 8)
  ret void
}

;--- bad-marker-source --refused
; CHECK-LABEL: --- bad-marker-source:
; CHECK: error: {{.*}}pointer{{.*}}argument 2{{.*}}i64
declare void @ldslower.copy.x(...)
define amdgpu_kernel void @k() {
  call void (...) @ldslower.copy.x(ptr null, i64 0, i64 4)
  ret void
}

;--- bad-marker-type --refused
; CHECK-LABEL: --- bad-marker-type:
; CHECK: error: {{.*}}needs i64 as argument 3, not i32
declare void @ldslower.copy.x(...)
define amdgpu_kernel void @k() {
  call void (...) @ldslower.copy.x(ptr null, ptr null, i32 4)
  ret void
}

;--- bad-marker-element --refused
; CHECK-LABEL: --- bad-marker-element:
; CHECK: error: {{.*}}elements of 0 bytes
declare void @ldslower.copy.x(...)
define amdgpu_kernel void @k() {
  call void (...) @ldslower.copy.x(ptr null, ptr null, i64 0)
  ret void
}

;--- bad-marker-size --refused
; CHECK-LABEL: --- bad-marker-size:
; CHECK: error: {{.*}}negative size -1 in dimension 1
declare void @ldslower.copy.x(...)
define amdgpu_kernel void @k() {
  call void (...) @ldslower.copy.x(ptr null, ptr null, i64 4, i64 -1, i64 1, i64 1)
  ret void
}

;--- bad-marker-address --refused
; CHECK-LABEL: --- bad-marker-address:
; CHECK: error: {{.*}}can only be called
declare void @ldslower.copy.x(...)
define amdgpu_kernel void @k() {
  call void (...) @ldslower.copy.x(ptr @ldslower.copy.x, ptr null, i64 4)
  ret void
}
