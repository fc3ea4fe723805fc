; Names and strings are bytes. They may be escaped or raw, in text or bitcode, and in the name of the file.
; RUN: ldslower %s -o - | filecheck %s
; RUN: LC_ALL=C sed 's/\\FF/\xff/g' %s > %t$'\xff'.ll && ldslower %t$'\xff'.ll --llc llc-22 -o %t.bc
; RUN: llvm-as-22 %s -o %t$'\xff'.bc && ldslower %t$'\xff'.bc -o - | filecheck %s
; RUN: ldslower check %t.bc
; CHECK: define amdgpu_kernel void @"k\FF"() {{.*}}!ldslower.frame
source_filename = "s\FF.c"
target triple = "amdgcn-amd-amdhsa"
@"a\FF" = internal addrspace(3) global i32 poison
@"g\FF" = addrspace(1) global i32 0, section "x\FF"
define amdgpu_kernel void @"k\FF"() "target-cpu"="gfx90a" {
  store volatile i32 1, ptr addrspace(3) @"a\FF"
  ret void
}
!llvm.ident = !{!0}
!0 = !{!"c\FF"}
