; Only one kernel calls each reader, so the reader addresses its variable directly. Right: the variable shares no
; bytes if a kernel of another module may come to call that reader too.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --strategy kernel --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; Nobody else can call this reader.
; REUSE: @internal: 4096 bytes
@of_internal = internal addrspace(3) global [1024 x i32] poison, align 16
define internal void @internal_reader(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @of_internal
  store i32 %value, ptr addrspace(1) %io
  ret void
}
define amdgpu_kernel void @internal(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_internal)
  call void @internal_reader(ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; Anybody can call this one.
; REUSE: @exported: 8192 bytes
@of_exported = internal addrspace(3) global [1024 x i32] poison, align 16
define void @exported_reader(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @of_exported
  store i32 %value, ptr addrspace(1) %io
  ret void
}
define amdgpu_kernel void @exported(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_exported)
  call void @exported_reader(ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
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
