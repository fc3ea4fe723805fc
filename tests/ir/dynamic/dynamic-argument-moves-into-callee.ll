; IPSCCP moves a constant argument into the callee, where a symbol for dynamic LDS would be address 0.
; Right: out[t] = t, also after opt and LTO.
; RUN: ldslower %s -o %t.ll && ldslower %t.ll -o - | cmp - %t.ll
; RUN: for p in 'default<O2>' 'lto<O2>'; do opt-22 -passes=$p -amdgpu-internalize-symbols -S %t.ll -o %t.opt.ll && execute %t.opt.ll --dynamic 512 --expect t && llc-22 < %t.opt.ll | filecheck %s || exit; done
; RUN: emulate %t.opt.ll --before %s --dynamic 512 --expect t

; CHECK-LABEL: {{^}}fill:
; CHECK: {{256|0x100}}
; CHECK: .amdhsa_group_segment_fixed_size 256

target triple = "amdgcn-amd-amdhsa"
@s = internal addrspace(3) global [64 x i32] poison, align 4
@dyn = external addrspace(3) global [0 x i32], align 4
define hidden void @fill(ptr addrspace(3) %b, i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) %b, i32 %t
  store i32 777, ptr addrspace(3) %p, align 4
  ret void
}
define protected amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %ps = getelementptr inbounds i32, ptr addrspace(3) @s, i32 %t
  store i32 %t, ptr addrspace(3) %ps, align 4
  call void @fill(ptr addrspace(3) @dyn, i32 %t)
  %m = lshr i32 %n, 8
  %u = add i32 %t, %m
  %q = getelementptr inbounds i32, ptr addrspace(3) @s, i32 %u
  %x = load i32, ptr addrspace(3) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
