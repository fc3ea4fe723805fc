; The alloca of @f is promoted once the dynamic LDS has a size, in one module and across two.
; RUN: split-file-22 %s %t
; RUN: llvm-link-22 -S %t/a.ll %t/b.ll | ldslower - --dynamic-lds 64 --whole-program -o %t/one.ll
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --dynamic-lds 64 --whole-program --out-dir %t/two
; RUN: not holds "= alloca" %t/one.ll %t/two/b.ll
; RUN: execute %t/one.ll --dynamic 64 --numbers 1 --expect t && execute %t/two/?.ll --dynamic 64 --numbers 1 --expect t

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@dynamic = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store volatile i8 1, ptr addrspace(3) @dynamic, align 1
  call void @f(ptr addrspace(1) %mine, i32 %t, i32 %i)
  ret void
}

declare hidden void @f(ptr addrspace(1), i32, i32)
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
define hidden void @f(ptr addrspace(1) %mine, i32 %t, i32 %i) noinline #0 {
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %a.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.v = load i32, ptr addrspace(5) %a.at
  atomicrmw add ptr addrspace(1) %mine, i32 %a.v monotonic
  ret void
}

declare void @llvm.amdgcn.s.barrier()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
