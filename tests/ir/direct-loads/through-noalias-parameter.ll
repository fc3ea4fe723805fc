; Inlining must see that the load writes through the noalias parameter.
; Right: each read follows the load that fills its tile, and a wait.
; RUN: ldslower %s -o %t.ll && for llc in llc-19 llc-22; do $llc < %t.ll | filecheck %s || exit; done
; RUN: emulate %t.ll --before %s --llc llc-19

; CHECK: buffer_load
; CHECK: vmcnt(0)
; CHECK-NEXT: ds_read_b32
; CHECK: buffer_load
; CHECK: vmcnt(0)
; CHECK-NEXT: ds_read_b32

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "target-cpu"="gfx942" }
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
define internal i32 @stage(ptr addrspace(3) noalias %tile, ptr addrspace(8) %r, i32 %t) alwaysinline #1 {
  %p = getelementptr inbounds i32, ptr addrspace(3) %tile, i32 %t
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) %tile, i32 4, i32 %t, i32 0, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(8) %r) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x0 = call i32 @stage(ptr addrspace(3) @a, ptr addrspace(8) %r, i32 %t)
  %x1 = call i32 @stage(ptr addrspace(3) @b, ptr addrspace(8) %r, i32 %t)
  %x = add i32 %x0, %x1
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
