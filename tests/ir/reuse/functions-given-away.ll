; Each kernel uses @b, and at the end may run @reader, which reads @a. Right: however the function is called, the
; frame has room for both variables.
; RUN: ldslower %s --whole-program --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

define internal void @reader(ptr addrspace(1) %io) {
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  ret void
}
define internal void @nothing(ptr addrspace(1) %io) {
  ret void
}

; This pointer cannot be @reader.
; REUSE: @other_function: 4096 bytes
define amdgpu_kernel void @other_function(ptr addrspace(1) %io, i32 %n) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  %first = icmp eq i32 %n, 0
  %callee = select i1 %first, ptr @nothing, ptr null
  call void %callee(ptr addrspace(1) %io)
  ret void
}

; An argument may be any function whose address is taken.
; REUSE: @from_argument: 8192 bytes
define amdgpu_kernel void @from_argument(ptr addrspace(1) %io, i32 %n, ptr %given) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  %first = icmp eq i32 %n, 0
  %callee = select i1 %first, ptr @nothing, ptr %given
  call void %callee(ptr addrspace(1) %io)
  ret void
}

; So may a loaded pointer.
; REUSE: @from_memory: 8192 bytes
define amdgpu_kernel void @from_memory(ptr addrspace(1) %io, i32 %n) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  %loaded = load ptr, ptr addrspace(1) %io
  %first = icmp eq i32 %n, 0
  %callee = select i1 %first, ptr @nothing, ptr %loaded
  call void %callee(ptr addrspace(1) %io)
  ret void
}

; So may a constant made of a number.
; REUSE: @from_number: 8192 bytes
define amdgpu_kernel void @from_number(ptr addrspace(1) %io, i32 %n) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  %first = icmp eq i32 %n, 0
  %callee = select i1 %first, ptr @nothing, ptr inttoptr (i64 4096 to ptr)
  call void %callee(ptr addrspace(1) %io)
  ret void
}

; Assembly may call the function that it is given.
; REUSE: @by_assembly: 8192 bytes
define amdgpu_kernel void @by_assembly(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void asm sideeffect "s_swappc_b64 s[30:31], $0", "s"(ptr @reader)
  ret void
}

; So may an intrinsic that is not in the table.
; REUSE: @by_unknown_intrinsic: 8192 bytes
declare void @llvm.amdgcn.not.invented.yet(ptr)
define amdgpu_kernel void @by_unknown_intrinsic(ptr addrspace(1) %io) {
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @llvm.amdgcn.not.invented.yet(ptr @reader)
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
