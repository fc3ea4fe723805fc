; Dynamic LDS is declared less aligned than its accesses claim, as with `extern __shared__ char[]`.
; Right: it starts at 72, as it does with llc alone, also where the claim is out of sight.
; RUN: for s in auto table; do ldslower %s --mcpu gfx90a --strategy $s -o - | llc-22 -mcpu=gfx90a | filecheck %s || exit; done
; RUN: sed 's/monotonic, align 8/monotonic, align 4/' %s | ldslower - --mcpu gfx90a --verify ir -o - | holds '"amdgpu-lds-size"="72'

; CHECK: .amdhsa_group_segment_fixed_size 72

target triple = "amdgcn-amd-amdhsa"
@sums = internal addrspace(3) global [8 x double] poison, align 8
@count = internal addrspace(3) global i32 poison, align 4
@rest = external addrspace(3) global [0 x i32], align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, double %x, i32 %i) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %s = getelementptr double, ptr addrspace(3) @sums, i32 %i
  store volatile double %x, ptr addrspace(3) %s, align 8
  store volatile i32 %t, ptr addrspace(3) @count, align 4
  %p = getelementptr double, ptr addrspace(3) @rest, i32 %t
  %old = atomicrmw fadd ptr addrspace(3) %p, double %x syncscope("workgroup") monotonic, align 8
  store double %old, ptr addrspace(1) %out
  ret void
}
