; The library was lowered already, so its reader finds @v in a table and no longer names it. Right: the new kernel
; keeps @v apart from @b, since the reader still needs its value.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/library.ll --strategy table --verify none -o - | llvm-link-22 -S - %t/new.ll -o %t/linked.ll
; RUN: ldslower %t/linked.ll --verify none -v -o %t/out.ll 2>&1 | filecheck %s

; CHECK: @with_reader: 8192 bytes
; CHECK: @without_reader: 4096 bytes

;--- library.ll
target triple = "amdgcn-amd-amdhsa"
@v = addrspace(3) global [1024 x i32] poison, align 16
define void @reader(ptr addrspace(1) %io) {
  %value = load i32, ptr addrspace(3) @v
  store i32 %value, ptr addrspace(1) %io
  ret void
}
define amdgpu_kernel void @old(ptr addrspace(1) %io) {
  call void @reader(ptr addrspace(1) %io)
  ret void
}

;--- new.ll
target triple = "amdgcn-amd-amdhsa"
@v = external addrspace(3) global [1024 x i32], align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16
@own = internal addrspace(3) global [1024 x i32] poison, align 16
declare void @reader(ptr addrspace(1))
define amdgpu_kernel void @with_reader(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @v, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @reader(ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @without_reader(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @own, ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  store i32 0, ptr addrspace(1) %io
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
