; Under GlobalISel a function traps on a kernel's struct. Right: these two strategies cause neither a trap nor a
; warning.
; RUN: for strategy in table module; do ldslower %s --strategy $strategy -o - | llc-22 -global-isel 2>&1 | filecheck %s || exit; done

target triple = "amdgcn-amd-amdhsa"

; CHECK-NOT: {{s_trap|warning}}
; CHECK: s_endpgm
; CHECK-NOT: {{s_trap|warning}}
@a = internal addrspace(3) global [64 x i8] poison, align 4
@b = internal addrspace(3) global [32 x i8] poison, align 4

define void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  store volatile i8 1, ptr addrspace(3) @b, align 1
  ret void
}

define amdgpu_kernel void @k() #0 {
  call void @f()
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }
