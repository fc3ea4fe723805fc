; The first run gives the kernel a copy of a variable that is only declared. Its definition has a zero initializer.
; Right: the second run refuses, since the kernel does not clear its copy. Lowered together, it does.
; RUN: split-file-22 %s %t && ldslower %t/a.ll --zero-init -o - | llvm-link-22 -S - %t/b.ll -o %t/linked.ll
; RUN: not ldslower %t/linked.ll --zero-init -o %t/out.ll 2>&1 | filecheck %s
; RUN: llvm-link-22 -S %t/a.ll %t/b.ll | ldslower - --zero-init -o %t/out.ll && execute %t/out.ll --expect 0
; CHECK: kernel @k{{.*}}@count{{.*}}zero initializer{{.*}}original modules

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@count = external addrspace(3) global i32, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = load i32, ptr addrspace(3) @count, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
;--- b.ll
target triple = "amdgcn-amd-amdhsa"
@count = addrspace(3) global i32 0, align 4
