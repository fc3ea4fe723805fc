; @contrast's buffer shares bytes in one kernel, and has the same address in both.
; Right: no table and no kernel id. A kernel that is added later cannot be given the number, and is refused.
; RUN: ldslower %S/../../../examples/phases.ll --verify none -o %t.ll && ldslower check %t.ll
; RUN: not holds 'ldslower.table\|lds.kernel.id' %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: cat %t.ll %s | not ldslower - -o %t.more.ll 2>&1 | holds '@late now reaches @contrast'

define amdgpu_kernel void @late(<4 x float> %colour) "target-cpu"="gfx942" {
  %edges = call <4 x float> @contrast(<4 x float> %colour, i32 0)
  ret void
}
