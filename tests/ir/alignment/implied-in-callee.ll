; Two calls down, a store states no alignment, and so claims that of its type. The alloca after it states less.
; Right: the variable lies at a multiple of 16 even in the tightest frame.
; RUN: ldslower %s --strategy table --no-super-align -o %t.ll && filecheck %s < %t.ll

; CHECK: !{!"b", !"{{.*}}", !"variable", i32 {{[0-9]+}}, i32 1020, i32 16,

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [257 x i32] poison, align 4
@b = internal addrspace(3) global [255 x i32] poison, align 4
define internal void @put(ptr addrspace(3) %p) noinline #0 {
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p %unused = alloca i32, align 4, addrspace(5)
  ret void
}
define internal void @pass(ptr addrspace(3) %p) noinline #0 {
  call void @put(ptr addrspace(3) %p)
  ret void
}
define amdgpu_kernel void @k() #0 {
  store i32 0, ptr addrspace(3) @a, align 4
  call void @pass(ptr addrspace(3) @b)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
