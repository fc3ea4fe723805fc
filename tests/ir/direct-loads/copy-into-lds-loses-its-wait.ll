; Two direct-to-LDS loads, then reads of both tiles.
; Right: s_waitcnt vmcnt(0) lies between global_load_lds and the last ds_read, under every strategy and after opt.
; RUN: for s in auto table module kernel; do ldslower %s --strategy $s -o - | llc-22 | filecheck %s || exit; done
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && opt-22 -O2 %t.ll | llc-22 | filecheck %s
; RUN: ldslower %t.ll -o - | cmp - %t.ll
; RUN: emulate %t.ll --before %s --expect '2 * t + 64'

; CHECK: global_load_lds
; CHECK: global_load_lds
; CHECK: s_waitcnt vmcnt(0)
; CHECK: ds_read

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %g2 = getelementptr inbounds i32, ptr addrspace(1) %g, i32 64
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g2, ptr addrspace(3) @b, i32 4, i32 0, i32 0)
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  %x = load i32, ptr addrspace(3) %pa, align 4
  %y = load i32, ptr addrspace(3) %pb, align 4
  %s = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %s, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
