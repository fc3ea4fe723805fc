; A function uses a variable that two kernels reach. GlobalISel traps on an LDS global in a function.
; Right: no strategy causes a trap or a warning, and the result is that of the default selector.
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: llc-22 -mcpu=gfx942 -global-isel -filetype=obj %t.ll -o %t.o && ld.lld-22 -shared %t.o -o %t.hsaco && emulate %t.hsaco --expect t
; RUN: opt-22 -O2 %t.ll | llc-22 -global-isel 2>&1 | not holds 's_trap\|warning'

target triple = "amdgcn-amd-amdhsa"
@cells = internal addrspace(3) global [64 x i32] poison, align 4
define internal i32 @keep(i32 %t) noinline #0 {
  %at = getelementptr inbounds i32, ptr addrspace(3) @cells, i32 %t
  store volatile i32 %t, ptr addrspace(3) %at, align 4
  %x = load volatile i32, ptr addrspace(3) %at, align 4
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @keep(i32 %t)
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to, align 4
  ret void
}
define amdgpu_kernel void @other() #0 {
  %x = call i32 @keep(i32 0)
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
