; Each kernel uses a variable of its own, then @b, and at the end makes a call. Right: the two share bytes only if no
; code that was not followed can reach the first.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --zero-init --whole-program --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --zero-init --whole-program --strategy table --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; The callee only writes, so the first value is not needed.
; REUSE: @followed: 4096 bytes
@of_followed = internal addrspace(3) global [1024 x i32] poison, align 16
define internal void @overwrite() {
  call void @write(ptr addrspace(3) @of_followed)
  ret void
}
define amdgpu_kernel void @followed(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_followed)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @overwrite()
  ret void
}

; The callee reads the first value.
; REUSE: @followed_read: 8192 bytes
@of_followed_read = internal addrspace(3) global [1024 x i32] poison, align 16
define internal void @reader(ptr addrspace(1) %io) {
  call void @read(ptr addrspace(3) @of_followed_read, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @followed_read(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_followed_read)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @reader(ptr addrspace(1) %io)
  ret void
}

; The body of a weak function is not followed, but it may be the one that runs.
; REUSE: @replaceable: 8192 bytes
@of_replaceable = internal addrspace(3) global [1024 x i32] poison, align 16
define weak void @weak_reader(ptr addrspace(1) %io) {
  call void @read(ptr addrspace(3) @of_replaceable, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @replaceable(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_replaceable)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @weak_reader(ptr addrspace(1) %io)
  ret void
}

; The reader is called through a pointer.
; REUSE: @through_pointer: 8192 bytes
@of_through_pointer = internal addrspace(3) global [1024 x i32] poison, align 16
define internal void @chosen_reader(ptr addrspace(1) %io) {
  call void @read(ptr addrspace(3) @of_through_pointer, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @through_pointer(ptr addrspace(1) %io, i32 %n) {
  call void @write(ptr addrspace(3) @of_through_pointer)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %first = icmp eq i32 %n, 0
  %callee = select i1 %first, ptr @chosen_reader, ptr null
  call void %callee(ptr addrspace(1) %io)
  ret void
}

; The reader is followed at its direct call, but not at the later one.
; REUSE: @also_through_pointer: 8192 bytes
@twice = internal addrspace(3) global [1024 x i32] poison, align 16
define internal void @twice_reader(ptr addrspace(1) %io) {
  call void @read(ptr addrspace(3) @twice, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @also_through_pointer(ptr addrspace(1) %io, i32 %n) {
  call void @write(ptr addrspace(3) @twice)
  call void @twice_reader(ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %first = icmp eq i32 %n, 0
  %callee = select i1 %first, ptr @twice_reader, ptr null
  call void %callee(ptr addrspace(1) %io)
  ret void
}

; The address is loaded from a table.
; REUSE: @in_initializer: 8192 bytes
@of_in_initializer = internal addrspace(3) global [1024 x i32] poison, align 16
@table = internal addrspace(4) constant ptr addrspace(3) @of_in_initializer
define amdgpu_kernel void @in_initializer(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_in_initializer)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  %tile = load ptr addrspace(3), ptr addrspace(4) @table
  call void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io)
  ret void
}

; An alias names the same bytes.
; REUSE: @by_alias: 8192 bytes
@of_by_alias = internal addrspace(3) global [1024 x i32] poison, align 16
@other_name = internal alias [1024 x i32], ptr addrspace(3) @of_by_alias
define amdgpu_kernel void @by_alias(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_by_alias)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) @other_name, ptr addrspace(1) %io)
  ret void
}

; Only the link decides what a weak alias names, and here it is this variable.
; REUSE: @by_weak_alias: 8192 bytes
@of_by_weak_alias = internal addrspace(3) global [1024 x i32] poison, align 16
@weak_name = weak alias [1024 x i32], ptr addrspace(3) @of_by_weak_alias
define amdgpu_kernel void @by_weak_alias(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_by_weak_alias)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) @weak_name, ptr addrspace(1) %io)
  ret void
}

; The zeros are written when the kernel starts, so they must outlast @b.
; REUSE: @cleared: 8192 bytes
@zeros = internal addrspace(3) global [1024 x i32] zeroinitializer, align 16
define amdgpu_kernel void @cleared(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) @zeros, ptr addrspace(1) %io)
  ret void
}

; The inner call uses @kept straight after the outer one has used @inner.
; REUSE: @by_recursion: 8192 bytes
@kept = internal addrspace(3) global [1024 x i32] poison, align 16
define internal void @recurse(ptr addrspace(1) %io, i32 %n) convergent {
entry:
  call void @use(ptr addrspace(3) @kept, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @inner, ptr addrspace(1) %io)
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  call void @recurse(ptr addrspace(1) %io, i32 0)
  br label %end
end:
  ret void
}
@inner = internal addrspace(3) global [1024 x i32] poison, align 16
define amdgpu_kernel void @by_recursion(ptr addrspace(1) %io, i32 %n) {
  call void @recurse(ptr addrspace(1) %io, i32 %n)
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
