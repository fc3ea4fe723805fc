; A summary does not depend on the limit or on dynamic LDS. Right: summarize accepts both options, says that they are
; for plan, and leaves them out of its help.
; RUN: ldslower summarize %s -o %t.json && ldslower summarize %s --max-lds 4 --dynamic-lds 64 -o - 2> %t.txt | cmp - %t.json
; RUN: filecheck %s < %t.txt
; RUN: ldslower summarize %s --max-lds 4 --ignore-unmatched -o %t.json 2>&1 | not grep note
; RUN: ldslower summarize --help | not grep -e --max-lds -e --dynamic-lds

; CHECK: --max-lds{{.*}}no effect{{.*}}`ldslower plan`
; CHECK: --dynamic-lds has no effect

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @k() "target-cpu"="gfx90a" {
  store volatile i32 1, ptr addrspace(3) @a
  ret void
}
