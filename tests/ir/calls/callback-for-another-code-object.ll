; The host can read @callback and give it to a kernel of another code object, whose frame has no room for a slice.
; Right: @pick keeps its alloca, even in a whole program. Without @callback it does not.
; RUN: ldslower %s --always-lower --whole-program -o - | holds "= alloca"
; RUN: grep -v '^@callback' %s > %t.ll && ldslower %t.ll --always-lower --whole-program -o %t.out.ll && not holds "= alloca" %t.out.ll

target triple = "amdgcn-amd-amdhsa"
@callback = protected addrspace(1) externally_initialized global ptr @entry
define internal i32 @pick(i32 %i) noinline #0 {
  %own = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  store <4 x i32> <i32 10, i32 11, i32 12, i32 13>, ptr addrspace(5) %own, align 4
  %j = and i32 %i, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %j
  %v = load i32, ptr addrspace(5) %p, align 4
  ret i32 %v
}
define internal i32 @entry(i32 %i) #0 {
  %v = call i32 @pick(i32 %i)
  ret i32 %v
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %v = call i32 @pick(i32 %n)
  store i32 %v, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
