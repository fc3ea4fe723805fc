; A remap is judged by llc whatever --verify says, the three steps refuse the option, and a second run changes nothing.
; RUN: ldslower %s --relayout -o %t.ll --report %t.txt && filecheck %s --check-prefix REPORT < %t.txt
; RUN: ldslower %s --relayout --verify none -o - | cmp - %t.ll
; RUN: ldslower %t.ll --relayout --verify none -o - | cmp - %t.ll
; RUN: (ldslower summarize %s --relayout -o %t.json; test $? = 2) 2>&1 | holds 'one step'
; RUN: ldslower report %s --relayout --format json | filecheck %s --check-prefix JSON
; RUN: ldslower lint %s | holds '[-]-relayout'
; RUN: sed 's/^@tile = internal/@tile =/' %s | ldslower lint - > %t.lint && holds bank-conflict %t.lint && not holds relayout %t.lint
; REPORT: has no bank conflicts.
; REPORT-NEXT: --relayout took it from 128 LDS cycles to 4.
; REPORT-NEXT: 'tile' is remapped{{.*}}o ^ (o >> 7 & 31) * 4.
; JSON: "cycles_before": 128
; JSON-NEXT: "cycles_after": 4

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
