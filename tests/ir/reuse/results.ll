; Two waves write different numbers to @a and @b, and each reads what the other wrote. Right: the results are those of
; separate variables, whichever wave runs ahead, and only @apart saves bytes.
; RUN: ldslower %s --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: for kernel in apart no_barrier held_across; do execute %t.ll --kernel $kernel --group 128 --expect 21 || exit; done
; RUN: emulate %t.ll --before %s --kernel apart no_barrier held_across --group 128 --expect 21

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [128 x i32] poison, align 16
@b = internal addrspace(3) global [128 x i32] poison, align 16

define internal void @put(ptr addrspace(3) %tile, i32 %value) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  store i32 %value, ptr addrspace(3) %own
  ret void
}

define internal i32 @get(ptr addrspace(3) %tile) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %partner = xor i32 %t, 64
  %place = getelementptr i32, ptr addrspace(3) %tile, i32 %partner
  %value = load i32, ptr addrspace(3) %place
  ret i32 %value
}

; A barrier parts the last read of @a from the first write of @b.
; REUSE: @apart: 512 bytes
define amdgpu_kernel void @apart(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="128,128" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @put(ptr addrspace(3) @a, i32 1)
  call void @sync()
  %x = call i32 @get(ptr addrspace(3) @a)
  call void @sync()
  call void @put(ptr addrspace(3) @b, i32 20)
  call void @sync()
  %y = call i32 @get(ptr addrspace(3) @b)
  %sum = add i32 %x, %y
  %result = getelementptr i32, ptr addrspace(1) %io, i32 %t
  store i32 %sum, ptr addrspace(1) %result
  ret void
}

; One wave may write @b while the other still has to read @a.
; REUSE: @no_barrier: 1024 bytes
define amdgpu_kernel void @no_barrier(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="128,128" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @put(ptr addrspace(3) @a, i32 1)
  call void @sync()
  %x = call i32 @get(ptr addrspace(3) @a)
  call void @put(ptr addrspace(3) @b, i32 20)
  call void @sync()
  %y = call i32 @get(ptr addrspace(3) @b)
  %sum = add i32 %x, %y
  %result = getelementptr i32, ptr addrspace(1) %io, i32 %t
  store i32 %sum, ptr addrspace(1) %result
  ret void
}

; @a is read after @b has been written.
; REUSE: @held_across: 1024 bytes
define amdgpu_kernel void @held_across(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="128,128" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @put(ptr addrspace(3) @a, i32 1)
  call void @sync()
  call void @put(ptr addrspace(3) @b, i32 20)
  call void @sync()
  %y = call i32 @get(ptr addrspace(3) @b)
  call void @sync()
  %x = call i32 @get(ptr addrspace(3) @a)
  %sum = add i32 %x, %y
  %result = getelementptr i32, ptr addrspace(1) %io, i32 %t
  store i32 %sum, ptr addrspace(1) %result
  ret void
}

define internal void @sync() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
