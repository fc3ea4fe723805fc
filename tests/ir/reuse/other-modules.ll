; Each kernel uses a variable, then @b, and at the end calls into a second module. Right: the two share bytes only if
; nothing in that module comes back to the first.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/main.ll %t/other.ll --whole-program --strategy table --verify none -v --out-dir %t/o 2>&1 | filecheck %s

; The callee uses no LDS.
; CHECK: @unrelated: 4096 bytes
; The callee reads the variable by its name.
; CHECK: @by_name: 8192 bytes
; The callee reads it through an alias.
; CHECK: @by_alias: 8192 bytes
; The link may keep either copy of the callee, and only the other module's still has the read.
; CHECK: @by_other_copy: 8192 bytes
; The kernel itself reads it, by a name that the other module makes an alias of it.
; CHECK: @by_second_name: 8192 bytes

;--- main.ll
target triple = "amdgcn-amd-amdhsa"
@b = internal addrspace(3) global [1024 x i32] poison, align 16
@own = internal addrspace(3) global [1024 x i32] poison, align 16
@named = addrspace(3) global [1024 x i32] poison, align 16
@aliased = addrspace(3) global [1024 x i32] poison, align 16
@in_copy = addrspace(3) global [1024 x i32] poison, align 16
@other_name = alias [1024 x i32], ptr addrspace(3) @aliased
declare void @nothing(ptr addrspace(1))
declare void @read_by_name(ptr addrspace(1))
declare void @read_by_alias(ptr addrspace(1))
define linkonce_odr void @two_copies(ptr addrspace(1) %io) {
  ret void
}
define amdgpu_kernel void @unrelated(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @own, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @nothing(ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @by_name(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @named, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read_by_name(ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @by_alias(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @aliased, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read_by_alias(ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @by_other_copy(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @in_copy, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @two_copies(ptr addrspace(1) %io)
  ret void
}
@first_name = external addrspace(3) global [1024 x i32], align 16
@second_name = external addrspace(3) global [1024 x i32], align 16
define amdgpu_kernel void @by_second_name(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @first_name, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @read(ptr addrspace(3) @second_name, ptr addrspace(1) %io)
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

;--- other.ll
target triple = "amdgcn-amd-amdhsa"
@named = external addrspace(3) global [1024 x i32], align 16
@other_name = external addrspace(3) global [1024 x i32], align 16
@in_copy = external addrspace(3) global [1024 x i32], align 16
@first_name = addrspace(3) global [1024 x i32] poison, align 16
@second_name = alias [1024 x i32], ptr addrspace(3) @first_name
define void @nothing(ptr addrspace(1) %io) {
  ret void
}
define void @read_by_name(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @named
  store i32 %value, ptr addrspace(1) %io
  ret void
}
define void @read_by_alias(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @other_name
  store i32 %value, ptr addrspace(1) %io
  ret void
}
define linkonce_odr void @two_copies(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @in_copy
  ret void
}
