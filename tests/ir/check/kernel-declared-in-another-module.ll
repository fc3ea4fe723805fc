; A module declares another's kernel with all its attributes, as llvm-split leaves it. Lowering makes one of them untrue.
; Right: no fault, since a launch and a link both go by the definition. On a definition the attribute is a fault.
; RUN: split-file-22 %s %t && ldslower %t/kernel.ll %t/other.ll --strategy table --out-dir %t/out
; RUN: ldslower check %t/out/kernel.ll %t/out/other.ll
; RUN: llvm-link-22 -S %t/out/other.ll %t/out/kernel.ll -o %t/linked.ll && ldslower check %t/linked.ll
; RUN: emulate %t/linked.ll --kernel k --expect 7
; RUN: sed '/^define amdgpu_kernel void @k/s/%out)/%out) "amdgpu-no-lds-kernel-id"/' %t/out/kernel.ll > %t/stale.ll
; RUN: not ldslower check %t/stale.ll %t/out/other.ll 2>&1 | filecheck %s
; CHECK: @k of {{.*}}stale.ll has "amdgpu-no-lds-kernel-id"

;--- kernel.ll
target triple = "amdgcn-amd-amdhsa"
@large = internal addrspace(3) global [128 x i32] poison, align 16
@cell = internal addrspace(3) global i32 poison, align 4
define internal i32 @use() noinline "target-cpu"="gfx942" {
  store volatile i32 7, ptr addrspace(3) @cell, align 4
  %x = load volatile i32, ptr addrspace(3) @cell, align 4
  ret i32 %x
}
define internal void @fill() noinline "target-cpu"="gfx942" {
  store volatile i32 1, ptr addrspace(3) @large, align 4
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-no-lds-kernel-id" "target-cpu"="gfx942" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @use()
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
define amdgpu_kernel void @second() "target-cpu"="gfx942" {
  call void @fill()
  %x = call i32 @use()
  ret void
}
;--- other.ll
target triple = "amdgcn-amd-amdhsa"
@handle = addrspace(1) constant ptr @k
declare amdgpu_kernel void @k(ptr addrspace(1)) "amdgpu-no-lds-kernel-id" "target-cpu"="gfx942"
