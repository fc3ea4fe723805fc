; The halves of gfx12's barrier order the accesses, and assembly may hold a barrier.
; RUN: ldslower lint %s --mcpu gfx1200 --format json | filecheck %s --check-prefix CLEAN
; RUN: grep -v 'call void @llvm.amdgcn.s.barrier' %s | not ldslower lint - --mcpu gfx1200 | holds 'in split: .*\[race\]'
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_kernel void @split(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(3) @tile
  store i32 %x, ptr addrspace(1) %io
  ret void
}
define amdgpu_kernel void @assembly(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  call void asm sideeffect "s_wait_dscnt 0\0As_barrier_signal -1\0As_barrier_wait -1", "~{memory}"() convergent
  %x = load i32, ptr addrspace(3) @tile
  store i32 %x, ptr addrspace(1) %io
  ret void
}
; CLEAN: "findings": []
; CLEAN: "coverage": 1.0
