; A strong @hook replaces the weak one, but the alias beside the weak one still stands for its body.
; Right: that body is no trap, and @k holds its variable.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --out-dir %t/o && not holds llvm.trap %t/o/a.ll && holds '"amdgpu-lds-size"="4"' %t/o/a.ll

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@x = internal addrspace(3) global i32 poison, align 4
@original = hidden alias void (), ptr @hook
define weak hidden void @hook() #0 {
  store volatile i32 1, ptr addrspace(3) @x
  ret void
}
define amdgpu_kernel void @k() #0 {
  call void @original()
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
define hidden void @hook() #0 {
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
