; llc 19 crashes on an internal function that nothing uses, and @helper loses its only caller to a trap.
; Right: it compiles.
; RUN: ldslower %s --always-lower --whole-program --llc llc-19 --mcpu gfx90a -o %t.ll && holds llvm.trap %t.ll

target triple = "amdgcn-amd-amdhsa"
@x = internal addrspace(3) global i32 poison
define internal void @helper(ptr addrspace(1) %p) noinline {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}
define void @unused(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(3) @x
  call void @helper(ptr addrspace(1) %p)
  ret void
}
define amdgpu_kernel void @k() {
  ret void
}
