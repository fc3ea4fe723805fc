; What translated kernels call. Each work-item has a stack of its own, and @sweep switches between them.
; A name in braces with a dollar sign is a constant of runtime.py.

module asm ".globl harness_switch"
module asm "harness_switch:"
module asm "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15"
module asm "  mov %rsp, (%rdi); mov %rsi, %rsp"
module asm "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp"
module asm "  ret"

declare void @harness_switch(ptr, ptr)

; A direct-to-LDS load in flight: its bit in a mask of copies, its target, its size, its bytes.
%copy = type { i64, ptr, i64, [16 x i8] }

; Set by the host before a run.
@entry = global ptr null
@lds = global ptr null
@lds_size = global i64 0
@stacks = global i64 0
@buffers = global i64 0
@buffer_sizes = global [${BUFFERS} x i64] zeroinitializer
@arguments = global [${ARGUMENT_BYTES} x i8] zeroinitializer, align 64
@inputs = global [16 x i64] zeroinitializer
@forbidden = global i64 0
@work_item_ids = global [1024 x [3 x i32]] zeroinitializer
@wave_size = global i32 0
@garbage = global i32 0
@fuel = global i64 0
@log = global ptr null
@log_length = global i64 0
@claims = global ptr null

; Shared with the scheduler.
@current = global i32 0
@status = global [1024 x i8] zeroinitializer
@signals = global [1024 x i32] zeroinitializer
@released = global i32 0
@pause_at_signal = global i32 0
@fault = global [4 x i64] zeroinitializer
@requests = global [1024 x [3 x i32]] zeroinitializer
@lane_values = global [1024 x [${LANE_BYTES} x i8]] zeroinitializer, align 64

@stack_pointers = internal global [1024 x ptr] zeroinitializer
@scheduler = internal global ptr null
@polls = internal global i32 0
@copy_counts = internal global [1024 x i32] zeroinitializer
@copies = internal global [1024 x [${COPIES_IN_FLIGHT} x %copy]] zeroinitializer
@sink = internal global [256 x i8] zeroinitializer, align 256

define internal void @yield(i8 %status) {
  store i32 0, ptr @polls
  %item = load i32, ptr @current
  %status.slot = getelementptr i8, ptr @status, i32 %item
  store i8 %status, ptr %status.slot
  %slot = getelementptr ptr, ptr @stack_pointers, i32 %item
  %scheduler = load ptr, ptr @scheduler
  call void @harness_switch(ptr %slot, ptr %scheduler)
  ret void
}

define void @harness.fail(i64 %kind, i64 %first, i64 %second, i64 %third) {
  store i64 %kind, ptr @fault
  store i64 %first, ptr getelementptr (i64, ptr @fault, i32 1)
  store i64 %second, ptr getelementptr (i64, ptr @fault, i32 2)
  store i64 %third, ptr getelementptr (i64, ptr @fault, i32 3)
  call void @yield(i8 ${DONE})
  unreachable
}

define void @on_signal(i32 %number) {
  %wide = zext i32 %number to i64
  call void @harness.fail(i64 ${SIGNAL}, i64 %wide, i64 0, i64 0)
  unreachable
}

define internal void @work_item() {
  %entry = load ptr, ptr @entry
  call void %entry(ptr @arguments)
  ; A work-item that has ended holds up no barrier.
  %item = load i32, ptr @current
  %slot = getelementptr i32, ptr @signals, i32 %item
  store i32 2147483647, ptr %slot
  call void @yield(i8 ${DONE})
  unreachable
}

define internal i64 @stack_of(i32 %item) alwaysinline {
  %stacks = load i64, ptr @stacks
  %wide = zext i32 %item to i64
  %offset = mul i64 %wide, ${STACK_BYTES}
  %base = add i64 %stacks, %offset
  ret i64 %base
}

; Makes each stack look as if harness_switch had been called just before @work_item.
define void @start(i32 %count) {
entry:
  br label %loop
loop:
  %item = phi i32 [ 0, %entry ], [ %next, %loop ]
  %address = call i64 @stack_of(i32 %item)
  %base = inttoptr i64 %address to ptr
  %top = getelementptr i8, ptr %base, i64 ${STACK_BYTES}
  %return = getelementptr i8, ptr %top, i64 -16
  store ptr @work_item, ptr %return
  %registers = getelementptr i8, ptr %top, i64 -64
  %slot = getelementptr ptr, ptr @stack_pointers, i32 %item
  store ptr %registers, ptr %slot
  %copies = getelementptr i32, ptr @copy_counts, i32 %item
  store i32 0, ptr %copies
  %next = add i32 %item, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Gives each work-item that may be able to go on one turn.
define void @sweep(ptr %order, i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %latch ]
  %order.slot = getelementptr i32, ptr %order, i32 %index
  %item = load i32, ptr %order.slot
  %status.slot = getelementptr i8, ptr @status, i32 %item
  %status = load i8, ptr %status.slot
  %may.run = icmp ule i8 %status, ${AT_BARRIER}
  br i1 %may.run, label %resume, label %latch
resume:
  store i32 %item, ptr @current
  %slot = getelementptr ptr, ptr @stack_pointers, i32 %item
  %stack = load ptr, ptr %slot
  call void @harness_switch(ptr @scheduler, ptr %stack)
  %fault = load i64, ptr @fault
  %failed = icmp ne i64 %fault, 0
  br i1 %failed, label %end, label %latch
latch:
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @harness.tick() {
  %fuel = load i64, ptr @fuel
  %left = sub i64 %fuel, 1
  store i64 %left, ptr @fuel
  %empty = icmp slt i64 %left, 0
  br i1 %empty, label %fail, label %end
fail:
  call void @harness.fail(i64 ${ENDLESS}, i64 0, i64 0, i64 0)
  unreachable
end:
  ret void
}

; Comes before each read that may be part of a spin, so that the work-item waited for gets a turn.
define void @harness.poll() {
  %old = load i32, ptr @polls
  %new = add i32 %old, 1
  store i32 %new, ptr @polls
  %enough = icmp ugt i32 %new, ${POLLS_PER_TURN}
  br i1 %enough, label %yield, label %end
yield:
  call void @yield(i8 ${READY})
  br label %end
end:
  ret void
}

; Direct-to-LDS loads

; Reads %size bytes now, to be written, with zeros up to %width, when the copy lands. Both pointers are the host's.
define void @harness.copy(i64 %bit, ptr %target, i64 %width, ptr %source, i64 %size) {
  %item = load i32, ptr @current
  %count.slot = getelementptr i32, ptr @copy_counts, i32 %item
  %before = load i32, ptr %count.slot
  %full = icmp eq i32 %before, ${COPIES_IN_FLIGHT}
  %mask = sext i1 %full to i64
  call void @harness.land(i64 %mask)
  %count = load i32, ptr %count.slot
  %longer = add i32 %count, 1
  store i32 %longer, ptr %count.slot
  %slot = getelementptr [${COPIES_IN_FLIGHT} x %copy], ptr @copies, i32 %item, i32 %count
  %with.bit = insertvalue %copy zeroinitializer, i64 %bit, 0
  %with.target = insertvalue %copy %with.bit, ptr %target, 1
  %record = insertvalue %copy %with.target, i64 %width, 2
  store %copy %record, ptr %slot
  %bytes = getelementptr %copy, ptr %slot, i32 0, i32 3
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %source, i64 %size, i1 false)
  ret void
}

; Copies land in order, so waiting for those in %mask lands all that came before them too.
define void @harness.land(i64 %mask) {
entry:
  %item = load i32, ptr @current
  %count.slot = getelementptr i32, ptr @copy_counts, i32 %item
  %queue = getelementptr [${COPIES_IN_FLIGHT} x %copy], ptr @copies, i32 %item
  br label %again
again:
  %count = load i32, ptr %count.slot
  br label %search
search:
  %index = phi i32 [ 0, %again ], [ %next, %test ]
  %more = icmp ult i32 %index, %count
  br i1 %more, label %test, label %end
test:
  %slot = getelementptr %copy, ptr %queue, i32 %index
  %bit = load i64, ptr %slot
  %common = and i64 %bit, %mask
  %awaited = icmp ne i64 %common, 0
  %next = add i32 %index, 1
  br i1 %awaited, label %oldest, label %search
oldest:
  %record = load %copy, ptr %queue
  %target = extractvalue %copy %record, 1
  %width = extractvalue %copy %record, 2
  %bytes = getelementptr %copy, ptr %queue, i32 0, i32 3
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %bytes, i64 %width, i1 false)
  %left = sub i32 %count, 1
  store i32 %left, ptr %count.slot
  %second = getelementptr %copy, ptr %queue, i32 1
  %past = getelementptr %copy, ptr null, i32 %left
  %length = ptrtoint ptr %past to i64
  call void @llvm.memmove.p0.p0.i64(ptr %queue, ptr %second, i64 %length, i1 false)
  br label %again
end:
  ret void
}

; Barriers

define internal void @arrive() {
  %item = load i32, ptr @current
  %slot = getelementptr i32, ptr @signals, i32 %item
  %old = load i32, ptr %slot
  %new = add i32 %old, 1
  store i32 %new, ptr %slot
  ret void
}

define void @harness.signal() {
  call void @arrive()
  %pause = load i32, ptr @pause_at_signal
  %pauses = icmp ne i32 %pause, 0
  br i1 %pauses, label %yield, label %end
yield:
  call void @yield(i8 ${READY})
  br label %end
end:
  ret void
}

define void @harness.wait() {
  %item = load i32, ptr @current
  %slot = getelementptr i32, ptr @signals, i32 %item
  %signals = load i32, ptr %slot
  br label %test
test:
  %released = load i32, ptr @released
  %early = icmp ugt i32 %signals, %released
  br i1 %early, label %yield, label %end
yield:
  call void @yield(i8 ${AT_BARRIER})
  br label %test
end:
  ret void
}

define void @harness.barrier() {
  call void @arrive()
  call void @harness.wait()
  ret void
}

; Memory. Each function checks an access and returns its host address. The low bit of %mode marks a write, and
; the rest is the alignment claimed. An access of no bytes, such as a masked-off lane's, goes to @sink.

define internal void @check(i64 %kind, i64 %offset, i64 %size, i64 %limit, i64 %address, i64 %mode) alwaysinline {
  %end = call i64 @llvm.uadd.sat.i64(i64 %offset, i64 %size)
  %outside = icmp ugt i64 %end, %limit
  br i1 %outside, label %fail, label %inside
fail:
  call void @harness.fail(i64 %kind, i64 %offset, i64 %size, i64 %limit)
  unreachable
inside:
  %alignment = lshr i64 %mode, 1
  %mask = sub i64 %alignment, 1
  %low = and i64 %address, %mask
  %misaligned = icmp ne i64 %low, 0
  br i1 %misaligned, label %skewed, label %good
skewed:
  call void @harness.fail(i64 ${MISALIGNED}, i64 %offset, i64 %alignment, i64 %kind)
  unreachable
good:
  ret void
}

define ptr @harness.access.lds(i32 %pointer, i64 %size, i64 %mode) {
  %empty = icmp eq i64 %size, 0
  br i1 %empty, label %nothing, label %check
nothing:
  ret ptr @sink
check:
  %address = zext i32 %pointer to i64
  %limit = load i64, ptr @lds_size
  call void @check(i64 ${OUTSIDE_LDS}, i64 %address, i64 %size, i64 %limit, i64 %address, i64 %mode)
  %log = load ptr, ptr @log
  %logging = icmp ne ptr %log, null
  %writes = trunc i64 %mode to i1
  %record = and i1 %logging, %writes
  br i1 %record, label %append, label %end
append:
  %length = load i64, ptr @log_length
  %longer = add i64 %length, 1
  store i64 %longer, ptr @log_length
  %index = urem i64 %length, ${LOG_ENTRIES}
  %address.slot = getelementptr [3 x i32], ptr %log, i64 %index, i32 0
  %width.slot = getelementptr [3 x i32], ptr %log, i64 %index, i32 1
  %item.slot = getelementptr [3 x i32], ptr %log, i64 %index, i32 2
  %width = trunc i64 %size to i32
  %item = load i32, ptr @current
  store i32 %pointer, ptr %address.slot
  store i32 %width, ptr %width.slot
  store i32 %item, ptr %item.slot
  br label %end
end:
  %lds = load ptr, ptr @lds
  %host = getelementptr i8, ptr %lds, i64 %address
  ret ptr %host
}

define ptr @harness.access.private(i32 %pointer, i64 %size, i64 %mode) {
  %empty = icmp eq i64 %size, 0
  br i1 %empty, label %nothing, label %check
nothing:
  ret ptr @sink
check:
  %offset = zext i32 %pointer to i64
  call void @check(i64 ${OUTSIDE_SCRATCH}, i64 %offset, i64 %size, i64 ${STACK_BYTES}, i64 %offset, i64 %mode)
  %host = call ptr @harness.private.to.flat(i32 %pointer)
  ret ptr %host
}

define ptr @harness.access.flat(ptr %pointer, i64 %size, i64 %mode) {
  %empty = icmp eq i64 %size, 0
  br i1 %empty, label %nothing, label %classify
nothing:
  ret ptr @sink
classify:
  %shared = call i1 @harness.is.shared(ptr %pointer)
  br i1 %shared, label %lds, label %other
lds:
  %low = ptrtoint ptr %pointer to i32
  %host = call ptr @harness.access.lds(i32 %low, i64 %size, i64 %mode)
  ret ptr %host
other:
  %address = ptrtoint ptr %pointer to i64
  %buffers = load i64, ptr @buffers
  %distance = sub i64 %address, %buffers
  %index = udiv i64 %distance, ${BUFFER_BYTES}
  %in.buffer = icmp ult i64 %index, ${BUFFERS}
  br i1 %in.buffer, label %buffer, label %end
buffer:
  %offset = urem i64 %distance, ${BUFFER_BYTES}
  %slot = getelementptr i64, ptr @buffer_sizes, i64 %index
  %limit = load i64, ptr %slot
  call void @check(i64 ${OUTSIDE_BUFFER}, i64 %offset, i64 %size, i64 %limit, i64 %address, i64 %mode)
  br label %end
end:
  ret ptr %pointer
}

; Each byte of LDS remembers the claim of the last read and of the last write that made one. Byte n of %row says whether
; the claim numbered %number contradicts claim n.
define void @harness.claim(ptr %host, i64 %size, i32 %number, ptr %row, i32 %writes) {
entry:
  %lds = load i64, ptr @lds
  %limit = load i64, ptr @lds_size
  %claims = load ptr, ptr @claims
  %address = ptrtoint ptr %host to i64
  %first = sub i64 %address, %lds
  %past = add i64 %first, %size
  %short = trunc i32 %number to i16
  %in.lds = icmp ult i64 %first, %limit
  br i1 %in.lds, label %loop, label %end
loop:
  %byte = phi i64 [ %first, %entry ], [ %next, %record ]
  %read.slot = getelementptr [2 x i16], ptr %claims, i64 %byte, i32 0
  %write.slot = getelementptr [2 x i16], ptr %claims, i64 %byte, i32 1
  %read = load i16, ptr %read.slot
  %write = load i16, ptr %write.slot
  %read.cell = getelementptr i8, ptr %row, i16 %read
  %write.cell = getelementptr i8, ptr %row, i16 %write
  %against.read = load i8, ptr %read.cell
  %against.write = load i8, ptr %write.cell
  %is.write = trunc i32 %writes to i8
  %overwrites = and i8 %against.read, %is.write
  %either = or i8 %overwrites, %against.write
  %false = trunc i8 %either to i1
  br i1 %false, label %fail, label %record
fail:
  call void @harness.fail(i64 ${FALSE_CLAIM}, i64 %byte, i64 0, i64 0)
  unreachable
record:
  %slot = getelementptr [2 x i16], ptr %claims, i64 %byte, i32 %writes
  store i16 %short, ptr %slot
  %next = add i64 %byte, 1
  %more = icmp ult i64 %next, %past
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Fills a fresh alloca with garbage, and returns its private address.
define i32 @harness.allocate(ptr %host, i64 %size) {
  %pointer = call i32 @harness.flat.to.private(ptr %host)
  %checked = call ptr @harness.access.private(i32 %pointer, i64 %size, i64 2)
  %old = load i32, ptr @garbage
  %new = add i32 %old, 37
  store i32 %new, ptr @garbage
  %byte = trunc i32 %new to i8
  call void @llvm.memset.p0.i64(ptr %checked, i8 %byte, i64 %size, i1 false)
  ret i32 %pointer
}

; Casts. The flat null is -1 in both 32-bit spaces.

define ptr @harness.lds.to.flat(i32 %pointer) {
  %wide = zext i32 %pointer to i64
  %address = or i64 %wide, ${APERTURE}
  %flat = inttoptr i64 %address to ptr
  %null = icmp eq i32 %pointer, -1
  %result = select i1 %null, ptr null, ptr %flat
  ret ptr %result
}

define i32 @harness.flat.to.lds(ptr %flat) {
  %low = ptrtoint ptr %flat to i32
  %null = icmp eq ptr %flat, null
  %result = select i1 %null, i32 -1, i32 %low
  ret i32 %result
}

define ptr @harness.private.to.flat(i32 %pointer) {
  %item = load i32, ptr @current
  %base = call i64 @stack_of(i32 %item)
  %wide = zext i32 %pointer to i64
  %address = add i64 %base, %wide
  %flat = inttoptr i64 %address to ptr
  %null = icmp eq i32 %pointer, -1
  %result = select i1 %null, ptr null, ptr %flat
  ret ptr %result
}

define i32 @harness.flat.to.private(ptr %flat) {
  %item = load i32, ptr @current
  %base = call i64 @stack_of(i32 %item)
  %address = ptrtoint ptr %flat to i64
  %offset = sub i64 %address, %base
  %low = trunc i64 %offset to i32
  %null = icmp eq ptr %flat, null
  %result = select i1 %null, i32 -1, i32 %low
  ret i32 %result
}

define zeroext i1 @harness.is.shared(ptr %flat) {
  %address = ptrtoint ptr %flat to i64
  %high = and i64 %address, -4294967296
  %result = icmp eq i64 %high, ${APERTURE}
  ret i1 %result
}

define zeroext i1 @harness.is.private(ptr %flat) {
  %item = load i32, ptr @current
  %base = call i64 @stack_of(i32 %item)
  %address = ptrtoint ptr %flat to i64
  %offset = sub i64 %address, %base
  %result = icmp ult i64 %offset, ${STACK_BYTES}
  ret i1 %result
}

; What the hardware supplies, numbered as INPUTS in runtime.py. The first three differ between work-items.
; Adding 16 to the number asks for a value that no attribute can deny.

define i64 @harness.input(i64 %number) {
  %which = and i64 %number, 15
  %forbidden = load i64, ptr @forbidden
  %shifted = lshr i64 %forbidden, %number
  %missing = trunc i64 %shifted to i1
  br i1 %missing, label %fail, label %present
fail:
  call void @harness.fail(i64 ${MISSING_INPUT}, i64 %which, i64 0, i64 0)
  unreachable
present:
  %varies = icmp ult i64 %which, 3
  br i1 %varies, label %own, label %common
own:
  %item = load i32, ptr @current
  %id.slot = getelementptr [3 x i32], ptr @work_item_ids, i32 %item, i64 %which
  %id = load i32, ptr %id.slot
  %wide = zext i32 %id to i64
  ret i64 %wide
common:
  %slot = getelementptr i64, ptr @inputs, i64 %which
  %value = load i64, ptr %slot
  ret i64 %value
}

; Waves

define i32 @harness.wavefrontsize() {
  %size = load i32, ptr @wave_size
  ret i32 %size
}

define internal i32 @count_below(i32 %mask, i32 %base, i64 %shift) {
  %item = load i32, ptr @current
  %size = load i32, ptr @wave_size
  %lane = urem i32 %item, %size
  %wide = zext i32 %lane to i64
  %bit = shl i64 1, %wide
  %below = sub i64 %bit, 1
  %shifted = lshr i64 %below, %shift
  %half = trunc i64 %shifted to i32
  %set = and i32 %half, %mask
  %count = call i32 @llvm.ctpop.i32(i32 %set)
  %result = add i32 %count, %base
  ret i32 %result
}

define i32 @harness.mbcnt.lo(i32 %mask, i32 %base) {
  %result = call i32 @count_below(i32 %mask, i32 %base, i64 0)
  ret i32 %result
}

define i32 @harness.mbcnt.hi(i32 %mask, i32 %base) {
  %result = call i32 @count_below(i32 %mask, i32 %base, i64 32)
  ret i32 %result
}

; Where a lane puts its operand before @harness.meet, and finds the result after it.
define ptr @harness.lane.value() {
  %item = load i32, ptr @current
  %slot = getelementptr [${LANE_BYTES} x i8], ptr @lane_values, i32 %item
  ret ptr %slot
}

define void @harness.meet(i32 %site, i32 %operation, i32 %lane) {
  %item = load i32, ptr @current
  %site.slot = getelementptr [3 x i32], ptr @requests, i32 %item, i32 0
  %operation.slot = getelementptr [3 x i32], ptr @requests, i32 %item, i32 1
  %lane.slot = getelementptr [3 x i32], ptr @requests, i32 %item, i32 2
  store i32 %site, ptr %site.slot
  store i32 %operation, ptr %operation.slot
  store i32 %lane, ptr %lane.slot
  call void @yield(i8 ${AT_RENDEZVOUS})
  ret void
}
