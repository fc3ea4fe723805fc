; A weak body that another module replaces becomes a declaration. The strong body reads the kernel's id for its table
; lookup, so the declaration must not go on claiming that the function needs none.
; RUN: split-file-22 %s %t && ldslower %t/weak.ll %t/strong.ll --strategy table --out-dir %t/out
; RUN: holds 'call i32 @llvm.amdgcn.lds.kernel.id' %t/out/strong.ll
; RUN: holds 'declare hidden void @hook' %t/out/weak.ll
; RUN: not holds amdgpu-no-lds-kernel-id %t/out/weak.ll
; RUN: ldslower check %t/out/*.ll

;--- weak.ll
target triple = "amdgcn-amd-amdhsa"
define weak hidden void @hook() noinline "amdgpu-no-lds-kernel-id" {
  ret void
}
define amdgpu_kernel void @k() {
  call void @hook()
  ret void
}
;--- strong.ll
target triple = "amdgcn-amd-amdhsa"
@data = internal addrspace(3) global i32 poison, align 4
define hidden void @hook() noinline {
  store volatile i32 2, ptr addrspace(3) @data, align 4
  ret void
}
