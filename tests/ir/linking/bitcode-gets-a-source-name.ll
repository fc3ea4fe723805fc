; ThinLTO tells internal names apart by source_filename.
; Right: two texts without one get different ones as bitcode. Several inputs do not excuse a missing callee.
; RUN: sed 's/@k(/@other(/' %s > %t.other.ll
; RUN: ldslower %s --no-lds-in missing --verify none -o %t.a.bc && ldslower %t.other.ll --no-lds-in missing --verify none -o %t.b.bc
; RUN: test "$(llvm-dis-22 < %t.a.bc | grep source_filename)" != "$(llvm-dis-22 < %t.b.bc | grep source_filename)"
; RUN: not ldslower %s %t.other.ll --out-dir %t.out 2>&1 | grep @missing

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global i32 poison, align 4
declare void @missing()

define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store volatile i32 1, ptr addrspace(3) @tile, align 4
  call void @missing()
  ret void
}
