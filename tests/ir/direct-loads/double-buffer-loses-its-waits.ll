; Two tiles are fetched straight into LDS. Reading the first must wait only for the first fetch.
; Right: as with llc alone, vmcnt(1) comes before the first ds_read and vmcnt(0) before the second.
; RUN: ldslower %s --mcpu gfx942 -o %t.ll && llc-22 -mcpu=gfx942 < %t.ll | filecheck %s
; RUN: opt-22 -O2 %t.ll | llc-22 -mcpu=gfx942 | filecheck %s
; RUN: emulate %t.ll --before %s

; CHECK: s_waitcnt vmcnt(1)
; CHECK-NOT: vmcnt(0)
; CHECK: ds_read
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read

target triple = "amdgcn-amd-amdhsa"
@ping = internal addrspace(3) global [64 x float] poison, align 16
@pong = internal addrspace(3) global [64 x float] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %ga = getelementptr float, ptr addrspace(1) %a, i32 %t
  %gb = getelementptr float, ptr addrspace(1) %b, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %ga, ptr addrspace(3) @ping, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %gb, ptr addrspace(3) @pong, i32 4, i32 0, i32 0)
  %i = xor i32 %t, %n
  %p = getelementptr inbounds float, ptr addrspace(3) @ping, i32 %i
  %x = load float, ptr addrspace(3) %p
  call void @llvm.amdgcn.wave.barrier()
  %q = getelementptr inbounds float, ptr addrspace(3) @pong, i32 %i
  %y = load float, ptr addrspace(3) %q
  %s = fadd float %x, %y
  %o = getelementptr float, ptr addrspace(1) %out, i32 %t
  store float %s, ptr addrspace(1) %o
  ret void
}
