; @level13 comes to 16384 barriers, which is more than the analysis follows one by one. Right: a barrier in a callee
; that is no longer followed counts as one that some waves may skip.
; A kernel has 4096 bytes where @a and @b share, and 8192 where they must not.
; RUN: ldslower %s --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

define internal void @level0() convergent {
  call void @sync()
  call void @sync()
  ret void
}
define internal void @level1() convergent {
  call void @level0()
  call void @level0()
  ret void
}
define internal void @level2() convergent {
  call void @level1()
  call void @level1()
  ret void
}
define internal void @level3() convergent {
  call void @level2()
  call void @level2()
  ret void
}
define internal void @level4() convergent {
  call void @level3()
  call void @level3()
  ret void
}
define internal void @level5() convergent {
  call void @level4()
  call void @level4()
  ret void
}
define internal void @level6() convergent {
  call void @level5()
  call void @level5()
  ret void
}
define internal void @level7() convergent {
  call void @level6()
  call void @level6()
  ret void
}
define internal void @level8() convergent {
  call void @level7()
  call void @level7()
  ret void
}
define internal void @level9() convergent {
  call void @level8()
  call void @level8()
  ret void
}
define internal void @level10() convergent {
  call void @level9()
  call void @level9()
  ret void
}
define internal void @level11() convergent {
  call void @level10()
  call void @level10()
  ret void
}
define internal void @level12() convergent {
  call void @level11()
  call void @level11()
  ret void
}
define internal void @level13() convergent {
  call void @level12()
  call void @level12()
  ret void
}

; All these barriers are followed.
; REUSE: @few: 4096 bytes
define amdgpu_kernel void @few(ptr addrspace(1) %io) {
  call void @level2()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The last call does skip a barrier in some waves.
; REUSE: @many: 8192 bytes
define internal void @first_wave_only() convergent {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %meet, label %next
meet:
  call void @sync()
  br label %next
next:
  ret void
}
define amdgpu_kernel void @many(ptr addrspace(1) %io) {
  call void @level13()
  call void @first_wave_only()
  call void @use(ptr addrspace(3) @a, ptr addrspace(1) %io)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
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
