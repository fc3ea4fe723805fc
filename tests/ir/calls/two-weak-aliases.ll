; lld picks a weak alias by link order, not by file name.
; Right: in either order @k writes n, and no function that can win is a trap.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --out-dir %t/o && ldslower check %t/o/*.ll && not holds llvm.trap %t/o/*.ll
; RUN: execute %t/o/a.ll %t/o/b.ll --group 1 --expect 3 && execute %t/o/b.ll %t/o/a.ll --group 1 --expect 3

;--- a.ll
source_filename = "a"
target triple = "amdgcn-amd-amdhsa"
@x = internal addrspace(3) global i32 poison, align 4
@hook = weak hidden alias i32 (i32), ptr @default_a
define internal i32 @default_a(i32 %v) #0 {
  store volatile i32 %v, ptr addrspace(3) @x, align 4
  %w = load volatile i32, ptr addrspace(3) @x, align 4
  ret i32 %w
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %v = call i32 @hook(i32 %n)
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" }

;--- b.ll
source_filename = "b"
target triple = "amdgcn-amd-amdhsa"
@y = internal addrspace(3) global i32 poison, align 4
@hook = weak hidden alias i32 (i32), ptr @default_b
define internal i32 @default_b(i32 %v) #0 {
  store volatile i32 %v, ptr addrspace(3) @y, align 4
  %w = load volatile i32, ptr addrspace(3) @y, align 4
  ret i32 %w
}
attributes #0 = { "target-cpu"="gfx90a" }
