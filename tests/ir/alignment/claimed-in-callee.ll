; A callee makes a 64-bit atomic on a variable that states less.
; Right: it lies at a multiple of 8, as with llc alone.
; RUN: ldslower %s -o %t.ll && filecheck %s < %t.ll

; CHECK: !{!"b", !"{{.*}}", !"variable", i32 {{[0-9]+}}, i32 {{[0-9]+}}, i32 {{8|16}},

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [257 x i32] poison, align 4
@b = internal addrspace(3) global [255 x i32] poison, align 4
define internal void @add(ptr addrspace(3) %p) noinline #0 {
  %o = atomicrmw add ptr addrspace(3) %p, i64 1 monotonic, align 8
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  call void @add(ptr addrspace(3) @a)
  call void @add(ptr addrspace(3) @b)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
