; Each kernel uses @a, meets at a barrier and uses @b. Right: they share bytes only if every access to @a is in sight,
; and none tells the optimiser that it cannot meet an access to @b.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --no-lds-in '*' --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; Nothing is hidden or claimed.
; REUSE: @plain: 4096 bytes
define amdgpu_kernel void @plain(ptr addrspace(1) %io) {
  store i32 0, ptr addrspace(3) @a, !nontemporal !4
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Whoever loads the address can access @a at any time.
; REUSE: @stored: 8192 bytes
define amdgpu_kernel void @stored(ptr addrspace(1) %io) {
  store ptr addrspace(3) @a, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; An integer is not followed.
; REUSE: @as_integer: 8192 bytes
define amdgpu_kernel void @as_integer(ptr addrspace(1) %io) {
  %number = ptrtoint ptr addrspace(3) @a to i32
  store i32 %number, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Nor is one inside a constant.
; REUSE: @as_constant_integer: 8192 bytes
define amdgpu_kernel void @as_constant_integer(ptr addrspace(1) %io) {
  %index = getelementptr i8, ptr addrspace(3) null, i32 ptrtoint (ptr addrspace(3) @a to i32)
  store i8 0, ptr addrspace(3) %index
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Here the address of @a is an index into another constant.
; REUSE: @as_index: 8192 bytes
define amdgpu_kernel void @as_index(ptr addrspace(1) %io) {
  store i8 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) null, i32 ptrtoint (ptr addrspace(3) @a to i32))
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; An unseen callee may keep the address.
; REUSE: @given_away: 8192 bytes
declare void @keep(ptr addrspace(3)) nosync willreturn nocallback
define amdgpu_kernel void @given_away(ptr addrspace(1) %io) {
  call void @keep(ptr addrspace(3) @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A variadic argument is not a parameter that could be followed.
; REUSE: @given_as_extra_argument: 8192 bytes
define internal void @variadic(i32 %count, ...) {
  ret void
}
define amdgpu_kernel void @given_as_extra_argument(ptr addrspace(1) %io) {
  call void (i32, ...) @variadic(i32 0, ptr addrspace(3) @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A volatile access is meant for these very bytes.
; REUSE: @volatile: 8192 bytes
define amdgpu_kernel void @volatile(ptr addrspace(1) %io) {
  store volatile i32 0, ptr addrspace(3) @a
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; So is a volatile memset.
; REUSE: @volatile_fill: 8192 bytes
define amdgpu_kernel void @volatile_fill(ptr addrspace(1) %io) {
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 0, i32 64, i1 true)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Two addresses in @a compare as they did before.
; REUSE: @compared_with_itself: 4096 bytes
define amdgpu_kernel void @compared_with_itself(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @a, i32 %t
  %same = icmp eq ptr addrspace(3) %own, @a
  store i1 %same, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The two addresses must differ.
; REUSE: @compared_with_other: 8192 bytes
define amdgpu_kernel void @compared_with_other(ptr addrspace(1) %io) {
  %same = icmp eq ptr addrspace(3) @a, @b
  store i1 %same, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The comparison is of @a with @b all the same.
; REUSE: @compared_after_select: 8192 bytes
define amdgpu_kernel void @compared_after_select(ptr addrspace(1) %io, i32 %n) {
  %first = icmp eq i32 %n, 0
  %one = select i1 %first, ptr addrspace(3) @a, ptr addrspace(3) @b
  %other = select i1 %first, ptr addrspace(3) @b, ptr addrspace(3) @a
  %same = icmp eq ptr addrspace(3) %one, %other
  store i1 %same, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The bytes are promised never to change again.
; REUSE: @declared_invariant: 8192 bytes
define amdgpu_kernel void @declared_invariant(ptr addrspace(1) %io) {
  %token = call ptr @llvm.invariant.start.p3(i64 4, ptr addrspace(3) @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The result may be used for claims about invariant groups.
; REUSE: @laundered: 8192 bytes
define amdgpu_kernel void @laundered(ptr addrspace(1) %io) {
  %fresh = call ptr addrspace(3) @llvm.launder.invariant.group.p3(ptr addrspace(3) @a)
  store i32 0, ptr addrspace(3) %fresh
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; An access elsewhere may claim not to alias this scope.
; REUSE: @in_a_scope: 8192 bytes
define amdgpu_kernel void @in_a_scope(ptr addrspace(1) %io) {
  store i32 0, ptr addrspace(3) @a, !alias.scope !0
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; !noalias alone says nothing while no access to @b is in the scope.
; REUSE: @outside_a_scope: 4096 bytes
define amdgpu_kernel void @outside_a_scope(ptr addrspace(1) %io) {
  store i32 0, ptr addrspace(3) @a, !noalias !0
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The load may be moved to where the bytes hold @b.
; REUSE: @invariant_load: 8192 bytes
define amdgpu_kernel void @invariant_load(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @a, !invariant.load !3
  store i32 %value, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Metadata that is not known may claim anything.
; REUSE: @unknown_metadata: 8192 bytes
define amdgpu_kernel void @unknown_metadata(ptr addrspace(1) %io) {
  store i32 0, ptr addrspace(3) @a, !vendor.claim !3
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Inlining puts the callee's accesses into the call's scope.
; REUSE: @call_in_a_scope: 8192 bytes
define amdgpu_kernel void @call_in_a_scope(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a), !alias.scope !0
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Inlining turns noalias into scopes.
; REUSE: @noalias_parameter: 8192 bytes
define internal void @restricted(ptr addrspace(3) noalias %tile) {
  store i32 0, ptr addrspace(3) %tile
  ret void
}
define amdgpu_kernel void @noalias_parameter(ptr addrspace(1) %io) {
  call void @restricted(ptr addrspace(3) @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The attribute means as much at the call.
; REUSE: @noalias_argument: 8192 bytes
define amdgpu_kernel void @noalias_argument(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) noalias @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; These attributes are true of shared bytes too.
; REUSE: @harmless_argument: 4096 bytes
define amdgpu_kernel void @harmless_argument(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) noundef align 16 @a)
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Assembly can address LDS by number, wherever it stands.
; REUSE: @assembly_at_the_end: 8192 bytes
define amdgpu_kernel void @assembly_at_the_end(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void asm "ds_write_b32 $0, $0", "v"(i32 0)
  ret void
}

; This assembly does nothing.
; REUSE: @assembly_that_is_a_comment: 4096 bytes
define amdgpu_kernel void @assembly_that_is_a_comment(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void asm sideeffect "; keep $0", "v"(i32 0)
  ret void
}

; @a is read through the pointer that the callee gives back, so it is live across @b.
; REUSE: @returned_by_callee: 8192 bytes
define internal ptr addrspace(3) @identity(ptr addrspace(3) %tile) {
  ret ptr addrspace(3) %tile
}
define amdgpu_kernel void @returned_by_callee(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %late = call ptr addrspace(3) @identity(ptr addrspace(3) @a)
  call void @read(ptr addrspace(3) %late, ptr addrspace(1) %io)
  ret void
}

; A callee that is still being followed may return its argument too.
; REUSE: @returned_by_recursion: 8192 bytes
define internal ptr addrspace(3) @last(ptr addrspace(3) %tile) {
  %again = call ptr addrspace(3) @last(ptr addrspace(3) %tile)
  ret ptr addrspace(3) %again
}
define amdgpu_kernel void @returned_by_recursion(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %late = call ptr addrspace(3) @last(ptr addrspace(3) @a)
  call void @read(ptr addrspace(3) %late, ptr addrspace(1) %io)
  ret void
}

; The address is followed through casts, a freeze and a select.
; REUSE: @through_flat_pointer: 8192 bytes
define amdgpu_kernel void @through_flat_pointer(ptr addrspace(1) %io, i32 %n) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %flat = addrspacecast ptr addrspace(3) @a to ptr
  %frozen = freeze ptr %flat
  %first = icmp eq i32 %n, 0
  %chosen = select i1 %first, ptr %frozen, ptr null
  %late = addrspacecast ptr %chosen to ptr addrspace(3)
  call void @read(ptr addrspace(3) %late, ptr addrspace(1) %io)
  ret void
}

; The callee hands out the address of a variable that it names itself.
; REUSE: @named_by_callee: 8192 bytes
@c = internal addrspace(3) global [1024 x i32] poison, align 16
define internal ptr addrspace(3) @address() {
  ret ptr addrspace(3) @c
}
define amdgpu_kernel void @named_by_callee(ptr addrspace(1) %io) {
  %tile = call ptr addrspace(3) @address()
  call void @write(ptr addrspace(3) %tile)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io)
  ret void
}

; Two such loads from one address may be merged.
; REUSE: @invariant_group: 8192 bytes
define amdgpu_kernel void @invariant_group(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @a, !invariant.group !3
  store i32 %value, ptr addrspace(1) %io
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Only the inner call, which is not followed, reads @a.
; REUSE: @given_to_recursion: 8192 bytes
define internal void @swap(ptr addrspace(3) %one, ptr addrspace(3) %other, ptr addrspace(1) %io, i32 %n) {
entry:
  call void @read(ptr addrspace(3) %one, ptr addrspace(1) %io)
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  call void @swap(ptr addrspace(3) %other, ptr addrspace(3) %one, ptr addrspace(1) %io, i32 0)
  br label %end
end:
  ret void
}
define amdgpu_kernel void @given_to_recursion(ptr addrspace(1) %io, i32 %n) {
  call void @write(ptr addrspace(3) @a)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @swap(ptr addrspace(3) @b, ptr addrspace(3) @a, ptr addrspace(1) %io, i32 %n)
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

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{}
!4 = !{i32 1}
