; A barrier that is planned after the invoke must not be written before it.
; Right: with 128 work-items, out[t] = 1000 + t.
; RUN: ldslower %s -o %t.ll && filecheck %s < %t.ll
; RUN: opt-22 -passes=lower-invoke,simplifycfg -S %t.ll -o %t.plain.ll && execute %t.plain.ll --group 128 --expect '1000 + t'

; CHECK-LABEL: define amdgpu_kernel
; CHECK-NOT: s.barrier
; CHECK: invoke i32 @use_a

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [4096 x i32] poison, align 16
@b = internal addrspace(3) global [4096 x i32] poison, align 16
define internal i32 @pers(...) #0 {
  ret i32 0
}
define internal i32 @use_a(i32 %t) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %v = load i32, ptr addrspace(3) %p, align 4
  ret i32 %v
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 personality ptr @pers {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %pa, align 4
  %x = invoke i32 @use_a(i32 %t) to label %next unwind label %pad
next:
  %r = sub i32 127, %t
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %r
  store i32 1000, ptr addrspace(3) %pb, align 4
  %y = load i32, ptr addrspace(3) %pb, align 4
  %s = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %s, ptr addrspace(1) %o, align 4
  ret void
pad:
  %l = landingpad { ptr, i32 } cleanup
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
