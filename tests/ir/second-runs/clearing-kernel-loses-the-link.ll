; The first run removes a zeroed variable. The link then takes another module's copy of the only kernel that cleared it.
; Right: the second run still clears the variable.
; RUN: split-file-22 %s %t && ldslower %t/a.ll --zero-init -o %t/lowered.ll
; RUN: sed 's/^@count = .*/@count = external addrspace(3) global i32, align 4/' %t/a.ll > %t/b.ll
; RUN: llvm-link-22 -S %t/b.ll %t/lowered.ll | ldslower - --zero-init -o %t/out.ll && execute %t/out.ll --expect 0

; A pin that arrives after the variable got a table is refused.
; RUN: ldslower %t/c.ll --strategy table -o - | llvm-link-22 -S - %t/d.ll -o %t/linked.ll
; RUN: not ldslower %t/linked.ll -o %t/out.ll 2>&1 | filecheck %s
; CHECK: kernel @k reaches @count{{.*}}table{{.*}}pin{{.*}}original modules

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@count = addrspace(3) global i32 0, align 4
define weak_odr amdgpu_kernel void @k(ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = load i32, ptr addrspace(3) @count, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
;--- c.ll
target triple = "amdgcn-amd-amdhsa"
@count = external addrspace(3) global i32, align 4
define void @set() "target-cpu"="gfx90a" {
  store i32 1, ptr addrspace(3) @count, align 4
  ret void
}
define amdgpu_kernel void @k() "target-cpu"="gfx90a" {
  call void @set()
  ret void
}
;--- d.ll
target triple = "amdgcn-amd-amdhsa"
@count = addrspace(3) global i32 poison, align 4, !absolute_symbol !{i32 16, i32 17}
