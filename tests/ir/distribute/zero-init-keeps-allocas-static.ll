; llc inlines the loops that clear @z, which splits the entry block. An alloca behind them would be allocated at run time.
; Right: all allocas that stay in scratch come before the clear, wherever in the entry block they stood.
; RUN: ldslower %s --zero-init -o %t.ll && ldslower %t.ll --zero-init -o - | cmp - %t.ll
; RUN: not holds "%promoted = alloca" %t.ll && llc-22 %t.ll -o - | filecheck %s && emulate %t.ll --expect '3 * t'

; CHECK: .amdhsa_uses_dynamic_stack 0

target triple = "amdgcn-amd-amdhsa"
@z = internal addrspace(3) global [256 x i32] zeroinitializer, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %leading = alloca [600 x i32], align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %named = alloca [600 x i32], align 4, addrspace(5)
  %pz = getelementptr inbounds i32, ptr addrspace(3) @z, i32 %t
  %zero = load volatile i32, ptr addrspace(3) %pz, align 4
  %1 = alloca [600 x i32], align 4, addrspace(5)
  %promoted = alloca { i32, i16 }, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %1)
  store i32 %t, ptr addrspace(5) %promoted, align 4
  %at = getelementptr inbounds i32, ptr addrspace(5) %promoted, i32 %zero
  %first = load i32, ptr addrspace(5) %at, align 4
  %p = getelementptr inbounds i32, ptr addrspace(5) %leading, i32 %zero
  store volatile i32 %first, ptr addrspace(5) %p, align 4
  %q = getelementptr inbounds i32, ptr addrspace(5) %named, i32 %zero
  store volatile i32 %t, ptr addrspace(5) %q, align 4
  %r = getelementptr inbounds i32, ptr addrspace(5) %1, i32 %zero
  store volatile i32 %t, ptr addrspace(5) %r, align 4
  %a = load volatile i32, ptr addrspace(5) %leading, align 4
  %b = load volatile i32, ptr addrspace(5) %named, align 4
  %c = load volatile i32, ptr addrspace(5) %1, align 4
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
