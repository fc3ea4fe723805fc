; Only a library that ldslower is not given calls @method, which it finds in a table.
; Right: the kernel has room for both variables, as with llc alone.
; RUN: split-file-22 %s %t && ldslower %t/kernel.ll --no-lds-in '*' -o %t/lowered.ll
; RUN: llvm-link-22 -S %t/lowered.ll %t/library.ll -o %t/after.ll && ldslower check %t/after.ll
; RUN: emulate %t/after.ll --expect 't + 7'

; To LLVM's pass, a trap too may call any function whose address is taken. That must not make llc reject the output.
; RUN: sed 's/%x = call .*/call void @llvm.trap()\n%x = add i32 0, 0/' %t/kernel.ll > %t/trap.ll
; RUN: ldslower %t/trap.ll -v -o %t/out.ll 2>&1 | filecheck %s
; RUN: sed 's/ptr addrspace(3) @own/ptr addrspace(3) poison/' %t/trap.ll | ldslower - -o %t/out.ll
; CHECK: @k: 256 bytes

;--- kernel.ll
target triple = "amdgcn-amd-amdhsa"
@own = internal addrspace(3) global [64 x i32] poison, align 4
@theirs = internal addrspace(3) global [64 x i32] poison, align 4
@vtable = hidden addrspace(1) constant ptr @method
declare hidden i32 @library(ptr addrspace(1))
define internal i32 @method() "target-cpu"="gfx942" {
  store volatile i32 7, ptr addrspace(3) @theirs, align 4
  %x = load volatile i32, ptr addrspace(3) @theirs, align 4
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) "target-cpu"="gfx942" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @own, i32 %t
  store volatile i32 %t, ptr addrspace(3) %p, align 4
  %x = call i32 @library(ptr addrspace(1) @vtable)
  %y = load volatile i32, ptr addrspace(3) %p, align 4
  %sum = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %o, align 4
  ret void
}
;--- library.ll
target triple = "amdgcn-amd-amdhsa"
define hidden i32 @library(ptr addrspace(1) %table) "target-cpu"="gfx942" {
  %method = load ptr, ptr addrspace(1) %table, align 8
  %x = call i32 %method()
  ret i32 %x
}
