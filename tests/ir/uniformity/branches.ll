; Each kernel copies into @a on one side of a branch, and uses @b on the other. Right: only if the whole group is sure
; to take the same side do @a and @b share bytes, and is the copy shared out between barriers.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --no-lds-in '*' --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --no-lds-in '*' --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; All work-items get the same arguments.
; REUSE: @argument: 4096 bytes
; COPY-LABEL: define {{.*}} @argument(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @argument(ptr addrspace(1) %io, i32 %n) {
entry:
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The id of the group is the same in the group.
; REUSE: @group_id: 4096 bytes
; COPY-LABEL: define {{.*}} @group_id(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @group_id(ptr addrspace(1) %io) {
entry:
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The id of the work-item is not.
; REUSE: @work_item_id: 8192 bytes
; COPY-LABEL: define {{.*}} @work_item_id(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @work_item_id(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = add i32 %t, %n
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The number of the wave is the same only in a wave.
; REUSE: @wave_number: 8192 bytes
; COPY-LABEL: define {{.*}} @wave_number(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @wave_number(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="1024,1024" !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = lshr i32 %t, 6
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Each wave has its own first lane.
; REUSE: @first_lane_of_id: 8192 bytes
; COPY-LABEL: define {{.*}} @first_lane_of_id(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @first_lane_of_id(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t)
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; All first lanes hold the same argument.
; REUSE: @first_lane_of_argument: 4096 bytes
; COPY-LABEL: define {{.*}} @first_lane_of_argument(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @first_lane_of_argument(ptr addrspace(1) %io, i32 %n) {
entry:
  %x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Each wave has its own ballot.
; REUSE: @ballot: 8192 bytes
; COPY-LABEL: define {{.*}} @ballot(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @ballot(ptr addrspace(1) %io) {
entry:
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %x = trunc i64 %mask to i32
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Constant operands do not make a lane's number uniform.
; REUSE: @lane_number: 8192 bytes
; COPY-LABEL: define {{.*}} @lane_number(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @lane_number(ptr addrspace(1) %io) {
entry:
  %x = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; All work-items come by the same edge.
; REUSE: @phi_after_uniform_branch: 4096 bytes
; COPY-LABEL: define {{.*}} @phi_after_uniform_branch(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @phi_after_uniform_branch(ptr addrspace(1) %io, i32 %n) {
entry:
  %low = icmp ult i32 %n, 64
  br i1 %low, label %side, label %join
side:
  br label %join
join:
  %x = phi i32 [ 0, %entry ], [ 1, %side ]
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The incoming values are constants, but the work-items come by different edges.
; REUSE: @phi_after_divergent_branch: 8192 bytes
; COPY-LABEL: define {{.*}} @phi_after_divergent_branch(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @phi_after_divergent_branch(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 64
  br i1 %low, label %side, label %join
side:
  br label %join
join:
  %x = phi i32 [ 0, %entry ], [ 1, %side ]
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; All work-items leave the loop together.
; REUSE: @count_of_uniform_loop: 4096 bytes
; COPY-LABEL: define {{.*}} @count_of_uniform_loop(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @count_of_uniform_loop(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %x, 1
  %more = icmp ult i32 %x, %n
  br i1 %more, label %loop, label %end
end:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The counter is uniform in each trip, but the work-items leave in different trips.
; REUSE: @count_of_divergent_loop: 8192 bytes
; COPY-LABEL: define {{.*}} @count_of_divergent_loop(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @count_of_divergent_loop(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %x = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %x, 1
  %more = icmp ult i32 %x, %t
  br i1 %more, label %loop, label %end
end:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Without a race, all work-items load the same value.
; REUSE: @plain_load: 4096 bytes
; COPY-LABEL: define {{.*}} @plain_load(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @plain_load(ptr addrspace(1) %io) {
entry:
  %x = load i32, ptr addrspace(1) %io
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Each work-item loads its own element.
; REUSE: @load_from_own_address: 8192 bytes
; COPY-LABEL: define {{.*}} @load_from_own_address(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @load_from_own_address(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %io, i32 %t
  %x = load i32, ptr addrspace(1) %own
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The value may change between two waves' loads.
; REUSE: @atomic_load: 8192 bytes
; COPY-LABEL: define {{.*}} @atomic_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @atomic_load(ptr addrspace(1) %io) {
entry:
  %x = load atomic i32, ptr addrspace(1) %io monotonic, align 4
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; So may this one.
; REUSE: @volatile_load: 8192 bytes
; COPY-LABEL: define {{.*}} @volatile_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @volatile_load(ptr addrspace(1) %io) {
entry:
  %x = load volatile i32, ptr addrspace(1) %io
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Each work-item draws another number.
; REUSE: @atomic_update: 8192 bytes
; COPY-LABEL: define {{.*}} @atomic_update(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @atomic_update(ptr addrspace(1) %io) {
entry:
  %x = atomicrmw add ptr addrspace(1) %io, i32 1 monotonic
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Waves that order themselves through memory may load before and after a store, without a race.
; REUSE: @load_beside_a_wait: 8192 bytes
; COPY-LABEL: define {{.*}} @load_beside_a_wait(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @load_beside_a_wait(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %seen, ptr addrspace(1) %io
  %x = load i32, ptr addrspace(1) %io
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Constant memory does not change.
; REUSE: @constant_load_beside_a_wait: 4096 bytes
; COPY-LABEL: define {{.*}} @constant_load_beside_a_wait(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @constant_load_beside_a_wait(ptr addrspace(1) %io, ptr addrspace(1) %flag, ptr addrspace(4) %table) {
entry:
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %seen, ptr addrspace(1) %io
  %x = load i32, ptr addrspace(4) %table
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A private address names other bytes in each work-item, even if it is the same number.
; REUSE: @private_load: 8192 bytes
; COPY-LABEL: define {{.*}} @private_load(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @private_load(ptr addrspace(1) %io, i32 %n) {
entry:
  %slot = inttoptr i32 %n to ptr addrspace(5)
  %x = load i32, ptr addrspace(5) %slot
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; This flat address may be a private one.
; REUSE: @flat_load_from_integer: 8192 bytes
; COPY-LABEL: define {{.*}} @flat_load_from_integer(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @flat_load_from_integer(ptr addrspace(1) %io, i64 %address) {
entry:
  %slot = inttoptr i64 %address to ptr
  %x = load i32, ptr %slot
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; So may one that a work-item has stored.
; REUSE: @flat_load_from_loaded_pointer: 8192 bytes
; COPY-LABEL: define {{.*}} @flat_load_from_loaded_pointer(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @flat_load_from_loaded_pointer(ptr addrspace(1) %io) {
entry:
  %slot = load ptr, ptr addrspace(1) %io
  %x = load i32, ptr %slot
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The host cannot point into a stack.
; REUSE: @flat_load_from_argument: 4096 bytes
; COPY-LABEL: define {{.*}} @flat_load_from_argument(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @flat_load_from_argument(ptr addrspace(1) %io, ptr %flat) {
entry:
  %x = load i32, ptr %flat
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The callee only computes with its argument.
; REUSE: @callee_of_argument: 4096 bytes
; COPY-LABEL: define {{.*}} @callee_of_argument(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define internal i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
define amdgpu_kernel void @callee_of_argument(ptr addrspace(1) %io, i32 %n) {
entry:
  %x = call i32 @twice(i32 %n)
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The same callee, with an argument that differs.
; REUSE: @callee_of_id: 8192 bytes
; COPY-LABEL: define {{.*}} @callee_of_id(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @callee_of_id(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @twice(i32 %t)
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; It has no arguments, yet its result differs.
; REUSE: @callee_that_asks_the_id: 8192 bytes
; COPY-LABEL: define {{.*}} @callee_that_asks_the_id(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @id() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %t
}
define amdgpu_kernel void @callee_that_asks_the_id(ptr addrspace(1) %io) {
entry:
  %x = call i32 @id()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Each return gives a constant, but the work-items take different ones.
; REUSE: @callee_with_two_returns: 8192 bytes
; COPY-LABEL: define {{.*}} @callee_with_two_returns(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @is_low() {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 64
  br i1 %low, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define amdgpu_kernel void @callee_with_two_returns(ptr addrspace(1) %io) {
entry:
  %x = call i32 @is_low()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A load in a callee is no more certain than one in the kernel.
; REUSE: @callee_that_loads: 8192 bytes
; COPY-LABEL: define {{.*}} @callee_that_loads(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @get(ptr addrspace(1) %io) {
  %x = load i32, ptr addrspace(1) %io
  ret i32 %x
}
define amdgpu_kernel void @callee_that_loads(ptr addrspace(1) %io, ptr addrspace(1) %flag) {
entry:
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %seen, ptr addrspace(1) %io
  %x = call i32 @get(ptr addrspace(1) %io)
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The link may choose a body that asks for the id.
; REUSE: @replaceable_callee: 8192 bytes
; COPY-LABEL: define {{.*}} @replaceable_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define weak i32 @weak_zero() memory(none) willreturn {
  ret i32 0
}
define amdgpu_kernel void @replaceable_callee(ptr addrspace(1) %io) {
entry:
  %x = call i32 @weak_zero()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The id comes back from the inner call.
; REUSE: @recursive_callee: 8192 bytes
; COPY-LABEL: define {{.*}} @recursive_callee(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @outer() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @outer()
  %y = add i32 %x, %t
  ret i32 %y
}
define amdgpu_kernel void @recursive_callee(ptr addrspace(1) %io) {
entry:
  %x = call i32 @outer()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Some work-items have left, so the rest do not make a whole group.
; REUSE: @after_early_return: 8192 bytes
; COPY-LABEL: define {{.*}} @after_early_return(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @after_early_return(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 64
  br i1 %low, label %leave, label %stay
leave:
  ret void
stay:
  %x = add i32 %n, 1
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A trap ends the whole launch, so nobody goes on without the others.
; REUSE: @after_trap: 4096 bytes
; COPY-LABEL: define {{.*}} @after_trap(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @after_trap(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ugt i32 %t, %n
  br i1 %low, label %fail, label %stay
fail:
  call void @llvm.trap()
  unreachable
stay:
  %x = add i32 %n, 1
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; This wave ends, and the others go on.
; REUSE: @after_end_of_wave: 8192 bytes
; COPY-LABEL: define {{.*}} @after_end_of_wave(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
declare void @never_returns() noreturn memory(none)
define amdgpu_kernel void @after_end_of_wave(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 64
  br i1 %low, label %leave, label %stay
leave:
  call void @never_returns()
  unreachable
stay:
  %x = add i32 %n, 1
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The loop's condition depends on a phi at a divergent join further down.
; REUSE: @phi_seen_before_its_branch: 8192 bytes
; COPY-LABEL: define {{.*}} @phi_seen_before_its_branch(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @phi_seen_before_its_branch(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %x = phi i32 [ 0, %entry ], [ %chosen, %join ]
  %more = icmp ult i32 %x, 2
  br i1 %more, label %body, label %end
body:
  %low = icmp ult i32 %t, 64
  br i1 %low, label %side, label %join
side:
  br label %join
join:
  %chosen = phi i32 [ 2, %body ], [ 3, %side ]
  br label %loop
end:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; This counter has no part in the loop's condition.
; REUSE: @second_count_of_divergent_loop: 8192 bytes
; COPY-LABEL: define {{.*}} @second_count_of_divergent_loop(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @second_count_of_divergent_loop(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %next = add i32 %i, 1
  %sum = add i32 %x, 2
  %more = icmp ult i32 %i, %t
  br i1 %more, label %loop, label %end
end:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Some work-items never come.
; REUSE: @after_endless_loop: 8192 bytes
; COPY-LABEL: define {{.*}} @after_endless_loop(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @after_endless_loop(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 64
  br i1 %low, label %forever, label %stay
forever:
  br label %forever
stay:
  %x = add i32 %n, 1
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; @ping adds the id to what @pong gives.
; REUSE: @into_a_cycle: 8192 bytes
; COPY-LABEL: define {{.*}} @into_a_cycle(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define internal i32 @ping() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @pong()
  %y = add i32 %x, %t
  ret i32 %y
}
define internal i32 @pong() {
  %x = call i32 @ping()
  ret i32 %x
}
define amdgpu_kernel void @into_a_cycle(ptr addrspace(1) %io) {
entry:
  %x = call i32 @ping()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; What was assumed of @ping while it was being looked at must not stick to @pong.
; REUSE: @into_the_cycle_elsewhere: 8192 bytes
; COPY-LABEL: define {{.*}} @into_the_cycle_elsewhere(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @into_the_cycle_elsewhere(ptr addrspace(1) %io) {
entry:
  %x = call i32 @pong()
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
other:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The branch is in a callee, which gets a uniform value here.
; REUSE: @parameter_from_argument: 4096 bytes
define internal void @either(ptr addrspace(3) %first, ptr addrspace(3) %second, ptr addrspace(1) %io, i32 %x) {
entry:
  fence syncscope("workgroup") release
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %one, label %other
one:
  call void @use(ptr addrspace(3) %first, ptr addrspace(1) %io)
  ret void
other:
  call void @use(ptr addrspace(3) %second, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @parameter_from_argument(ptr addrspace(1) %io, i32 %n) {
  call void @either(ptr addrspace(3) @a, ptr addrspace(3) @b, ptr addrspace(1) %io, i32 %n)
  ret void
}

; Here it gets the id.
; REUSE: @parameter_from_id: 8192 bytes
define amdgpu_kernel void @parameter_from_id(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @either(ptr addrspace(3) @a, ptr addrspace(3) @b, ptr addrspace(1) %io, i32 %t)
  ret void
}

define internal void @use(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) %tile)
  call void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io)
  ret void
}

define internal void @write(ptr addrspace(3) %tile) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  ret void
}

define internal void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  %value = load i32, ptr addrspace(3) %own
  %result = getelementptr i32, ptr addrspace(1) %io, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

!0 = !{i32 1024, i32 1, i32 1}
