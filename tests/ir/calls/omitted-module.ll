; a.ll and b.ll are lowered together, and linked with c.ll, which neither uses LDS nor calls a function that does.
; Right: @k of c.ll writes 13. So the alloca of @pick stays in scratch, unless the user gives --whole-program.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --out-dir %t/o && execute %t/o/a.ll %t/o/b.ll %t/c.ll --group 1 --expect 13
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --whole-program --out-dir %t/w && not holds "= alloca" %t/w/a.ll

;--- a.ll
source_filename = "a"
target triple = "amdgcn-amd-amdhsa"
define hidden i32 @pick(i32 %i) noinline #0 {
  %s = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  store <4 x i32> <i32 10, i32 11, i32 12, i32 13>, ptr addrspace(5) %s, align 4
  %j = and i32 %i, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %s, i32 %j
  %v = load i32, ptr addrspace(5) %p, align 4
  ret i32 %v
}
@x = hidden addrspace(3) global i32 poison, align 4
define hidden void @put(i32 %v) noinline #0 {
  store i32 %v, ptr addrspace(3) @x, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" }

;--- b.ll
source_filename = "b"
target triple = "amdgcn-amd-amdhsa"
declare hidden i32 @pick(i32)
declare hidden void @put(i32)
define amdgpu_kernel void @uses_lds(i32 %n) #0 {
  %v = call i32 @pick(i32 %n)
  call void @put(i32 %v)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- c.ll
source_filename = "c"
target triple = "amdgcn-amd-amdhsa"
declare hidden i32 @pick(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %v = call i32 @pick(i32 %n)
  store i32 %v, ptr addrspace(1) %out, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
