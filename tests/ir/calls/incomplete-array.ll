; a.ll declares an array of unknown bound, which b.ll defines.
; Right: it is that variable and not dynamic LDS. @k has 256 bytes, and reads what @f wrote.
; RUN: split-file-22 %s %t
; RUN: for s in auto table module; do ldslower %t/a.ll %t/b.ll --always-lower --strategy $s --out-dir %t/o && ldslower check %t/o/*.ll && holds '"amdgpu-lds-size"="256"' %t/o/b.ll && execute %t/o/*.ll --group 1 --numbers 0 --expect 1 || exit; done
; RUN: sed 's/poison, align 4/&, !absolute_symbol !{i32 64, i32 65}/' -i %t/b.ll && ldslower %t/a.ll %t/b.ll --always-lower --out-dir %t/p && llc-22 < %t/p/a.ll | holds 'offset:64\|, 64'

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@table = external addrspace(3) global [0 x i32], align 4
define void @f(i32 %i) {
  %p = getelementptr i32, ptr addrspace(3) @table, i32 %i
  store i32 1, ptr addrspace(3) %p
  ret void
}

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
@table = addrspace(3) global [64 x i32] poison, align 4
declare void @f(i32)
define amdgpu_kernel void @k(i32 %i, ptr addrspace(1) %o) {
  call void @f(i32 %i)
  %v = load i32, ptr addrspace(3) @table
  store i32 %v, ptr addrspace(1) %o
  ret void
}
