; Without a data layout, in text, in bitcode or in that bitcode printed, the output is still valid for opt.
; RUN: llvm-as-19 %s -o %t.in.bc && llvm-dis-22 %t.in.bc -o %t.in.ll
; RUN: for x in %s %t.in.bc %t.in.ll; do ldslower $x --verify none -o %t.ll && opt-22 -disable-output %t.ll || exit 1; done
; RUN: llvm-as-22 %s -o %t.new.bc
; RUN: for x in %s %t.new.bc %t.in.ll; do ldslower $x --verify none -o %t.bc && opt-22 -disable-output %t.bc || exit 1; done
; RUN: for y in ll bc; do ldslower %t.in.bc --llc llc-19 -o %t.$y && opt-19 -disable-output %t.$y || exit 1; done
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k() "target-cpu"="gfx90a" {
  store volatile i32 1, ptr addrspace(3) @a
  ret void
}
