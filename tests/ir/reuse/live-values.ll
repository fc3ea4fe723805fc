; Barriers part all accesses here. Right: @a and @b share bytes only if no value in @a is needed after @b has been
; accessed.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; @a is finished with.
; REUSE: @one_after_the_other: 4096 bytes
define amdgpu_kernel void @one_after_the_other(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The value in @a must outlast @b.
; REUSE: @read_afterwards: 8192 bytes
define amdgpu_kernel void @read_afterwards(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; An atomic update reads the old value.
; REUSE: @updated_afterwards: 8192 bytes
define amdgpu_kernel void @updated_afterwards(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %old = atomicrmw add ptr addrspace(3) @a, i32 1 monotonic
  ret void
}

; It also writes a new one.
; REUSE: @written_by_update: 8192 bytes
define amdgpu_kernel void @written_by_update(ptr addrspace(1) %io) {
  %old = atomicrmw xchg ptr addrspace(3) @a, i32 1 monotonic
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; A memcpy reads its source.
; REUSE: @copied_out_afterwards: 8192 bytes
define amdgpu_kernel void @copied_out_afterwards(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %io, ptr addrspace(3) @a, i32 64, i1 false)
  ret void
}

; A later store need not cover what is read.
; REUSE: @partly_overwritten: 8192 bytes
define amdgpu_kernel void @partly_overwritten(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; Source and destination must not overlap.
; REUSE: @in_one_instruction: 8192 bytes
define amdgpu_kernel void @in_one_instruction(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) @b, ptr addrspace(3) @a, i32 64, i1 false)
  call void @sync()
  call void @read(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The marker says that the first value in @a is not needed.
; REUSE: @marked: 4096 bytes
declare void @ldslower.lifetime.end(ptr addrspace(3))
define amdgpu_kernel void @marked(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @a)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; A marker on an inner address does not speak for all of @a.
; REUSE: @marked_in_part: 8192 bytes
define amdgpu_kernel void @marked_in_part(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @a, i32 64))
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; This marker may be about either variable.
; REUSE: @marked_perhaps: 8192 bytes
define amdgpu_kernel void @marked_perhaps(ptr addrspace(1) %io, i32 %n) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  %first = icmp eq i32 %n, 0
  %either = select i1 %first, ptr addrspace(3) @a, ptr addrspace(3) @b
  call void @ldslower.lifetime.end(ptr addrspace(3) %either)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; The work-items that skip the marker may need their values.
; REUSE: @marked_by_some: 8192 bytes
define amdgpu_kernel void @marked_by_some(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %mark, label %next
mark:
  call void @ldslower.lifetime.end(ptr addrspace(3) @a)
  br label %next
next:
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}

; Each trip overwrites all that the last one wrote to @a.
; REUSE: @same_place_each_trip: 4096 bytes
define amdgpu_kernel void @same_place_each_trip(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; An earlier trip's value may be read in a later one.
; REUSE: @moving_store: 8192 bytes
define amdgpu_kernel void @moving_store(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %i
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The index may change from trip to trip.
; REUSE: @place_from_memory: 8192 bytes
define amdgpu_kernel void @place_from_memory(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = load i32, ptr addrspace(1) %io
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %index
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; An index loaded before the loop does not change.
; REUSE: @place_loaded_once: 4096 bytes
define amdgpu_kernel void @place_loaded_once(ptr addrspace(1) %io, i32 %n) {
entry:
  %index = load i32, ptr addrspace(1) %io
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %index
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A frozen undef may be another number each time.
; REUSE: @undefined_place: 8192 bytes
define amdgpu_kernel void @undefined_place(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = freeze i32 undef
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %index
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The same address does not mean the same bytes.
; REUSE: @fill_of_changing_length: 8192 bytes
define amdgpu_kernel void @fill_of_changing_length(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 1, i32 %i, i1 false)
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A read may overlap an atomic store without a race, and see the last trip's value.
; REUSE: @atomic_store: 8192 bytes
define amdgpu_kernel void @atomic_store(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store atomic i32 %i, ptr addrspace(3) @a monotonic, align 4
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The same work-items store each time.
; REUSE: @same_work_items_each_trip: 4096 bytes
define amdgpu_kernel void @same_work_items_each_trip(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %stored ]
  %stores = icmp ult i32 %t, 64
  br i1 %stores, label %store, label %stored
store:
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %i, ptr addrspace(3) %place
  br label %stored
stored:
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A work-item that skips its store keeps an earlier trip's value.
; REUSE: @other_work_items_each_trip: 8192 bytes
define amdgpu_kernel void @other_work_items_each_trip(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %stored ]
  %stores = icmp eq i32 %t, %i
  br i1 %stores, label %store, label %stored
store:
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %i, ptr addrspace(3) %place
  br label %stored
stored:
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A work-item that can wait through memory may hold its store back until the old value has been read.
; REUSE: @waits_by_hand: 8192 bytes
define amdgpu_kernel void @waits_by_hand(ptr addrspace(1) %io, ptr addrspace(1) %flag, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %seen, ptr addrspace(1) %io
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The callee stores to the same place each trip.
; REUSE: @callee_with_same_index: 4096 bytes
define internal void @put(ptr addrspace(3) %tile, i32 %index) convergent {
  %place = getelementptr i32, ptr addrspace(3) %tile, i32 %index
  store i32 1, ptr addrspace(3) %place
  call void @sync()
  ret void
}
define amdgpu_kernel void @callee_with_same_index(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @put(ptr addrspace(3) @a, i32 %t)
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Outside the callee's loops is not outside the kernel's.
; REUSE: @callee_with_moving_index: 8192 bytes
define amdgpu_kernel void @callee_with_moving_index(ptr addrspace(1) %io, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @put(ptr addrspace(3) @a, i32 %i)
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; An intrinsic with the same operands may give another index each trip.
; REUSE: @place_from_buffer: 8192 bytes
define amdgpu_kernel void @place_from_buffer(ptr addrspace(1) %io, ptr addrspace(8) %buffer, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %index
  store i32 %i, ptr addrspace(3) %place
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Neither condition on the id changes, but the trip decides which one counts.
; REUSE: @two_ways_to_the_store: 8192 bytes
define amdgpu_kernel void @two_ways_to_the_store(ptr addrspace(1) %io, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %stored ]
  %low = icmp ult i32 %t, 64
  %first = icmp eq i32 %i, 0
  br i1 %first, label %one, label %other
one:
  br i1 %low, label %store, label %stored
other:
  br i1 %low, label %stored, label %store
store:
  %place = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %i, ptr addrspace(3) %place
  br label %stored
stored:
  call void @sync()
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @ldslower.lifetime.end(ptr addrspace(3) @b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; After a skipped barrier, one wave may read @a before another has come to the marker.
; REUSE: @marked_out_of_step: 8192 bytes
define amdgpu_kernel void @marked_out_of_step(ptr addrspace(1) %io) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  call void @ldslower.lifetime.end(ptr addrspace(3) @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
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

define internal void @sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
