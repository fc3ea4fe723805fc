; Each kernel uses a variable of its own, then @b, and at the end calls a function that no module defines. Right: the
; two share bytes only if that function cannot come to the first.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --no-lds-in '*' --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --no-lds-in '*' --strategy table --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; Nothing outside can name the variable.
; REUSE: @private_to_module: 4096 bytes
@of_private_to_module = internal addrspace(3) global [1024 x i32] poison, align 16
declare void @outside()
define amdgpu_kernel void @private_to_module(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_private_to_module)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @outside()
  ret void
}

; The unseen function may name it.
; REUSE: @exported_variable: 8192 bytes
@of_exported_variable = addrspace(3) global [1024 x i32] poison, align 16
define amdgpu_kernel void @exported_variable(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @of_exported_variable)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @outside()
  ret void
}

; The unseen function may call the reader again.
; REUSE: @exported_reader: 8192 bytes
@read_back = internal addrspace(3) global [1024 x i32] poison, align 16
define void @reader(ptr addrspace(1) %io) {
  call void @read(ptr addrspace(3) @read_back, ptr addrspace(1) %io)
  ret void
}
define amdgpu_kernel void @exported_reader(ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) @read_back)
  call void @reader(ptr addrspace(1) %io)
  call void @sync()
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @sync()
  call void @outside()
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
