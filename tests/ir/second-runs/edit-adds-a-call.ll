; No kernel reached @get, so @k got a copy of @v, or @get became a trap. An edit then makes @k call it.
; Right: a refusal.
; RUN: for flag in '' --whole-program; do ldslower %s $flag -o - | sed 's/add i32 0, 0/call i32 @get()/' | not ldslower - -o %t.ll 2> %t.txt && filecheck %s < %t.txt || exit; done

; CHECK: kernel @k now reaches {{.*}}original modules

target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global i32 poison, align 4
define i32 @get() noinline #0 {
  %x = load i32, ptr addrspace(3) @v
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store i32 5, ptr addrspace(3) @v
  %x = add i32 0, 0
  store i32 %x, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
