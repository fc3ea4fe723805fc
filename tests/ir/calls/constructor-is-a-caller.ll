; llc calls a constructor from a kernel of its own, which has no frame.
; Right: @pick keeps its alloca, even in a whole program.
; RUN: ldslower %s --always-lower --whole-program -o - | holds "= alloca"

target triple = "amdgcn-amd-amdhsa"
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
@seen = addrspace(1) global i32 0
define internal i32 @pick(i32 %i) noinline #0 {
  %own = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  store <4 x i32> <i32 10, i32 11, i32 12, i32 13>, ptr addrspace(5) %own, align 4
  %j = and i32 %i, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %j
  %v = load i32, ptr addrspace(5) %p, align 4
  ret i32 %v
}
define internal void @start() #0 {
  %v = call i32 @pick(i32 1)
  store i32 %v, ptr addrspace(1) @seen
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %v = call i32 @pick(i32 %n)
  store i32 %v, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
