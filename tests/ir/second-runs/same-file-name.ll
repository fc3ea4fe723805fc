; Two programs each have a util.ll with an internal @buf. They are lowered apart, linked, and given a new kernel.
; Right: out[t] = t, since the two buffers get different addresses.
; RUN: split-file-22 %s %t
; RUN: cd %t && mkdir A B && cp util.ll main.ll A && sed s/_a/_b/g util.ll > B/util.ll && sed s/_a/_b/g main.ll > B/main.ll
; RUN: for x in A B; do ldslower %t/$x/*.ll --strategy table --out-dir %t/o$x || exit; done
; RUN: llvm-link-22 -S %t/oA/*.ll %t/oB/*.ll %t/new.ll | ldslower - -o %t/out.ll && execute %t/out.ll --expect t

;--- util.ll
target triple = "amdgcn-amd-amdhsa"
@buf = internal addrspace(3) global [64 x i32] poison, align 4
define i32 @swap_a(i32 %t, i32 %x) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @buf, i32 %t
  %old = load i32, ptr addrspace(3) %p, align 4
  store i32 %x, ptr addrspace(3) %p, align 4
  ret i32 %old
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- main.ll
target triple = "amdgcn-amd-amdhsa"
declare i32 @swap_a(i32, i32) #0
define amdgpu_kernel void @k_a(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %x = call i32 @swap_a(i32 %n, i32 %n)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- new.ll
target triple = "amdgcn-amd-amdhsa"
declare i32 @swap_a(i32, i32) #0
declare i32 @swap_b(i32, i32) #0
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %u = call i32 @swap_a(i32 %t, i32 %t)
  %v = call i32 @swap_b(i32 %t, i32 777)
  %x = call i32 @swap_a(i32 %t, i32 0)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
