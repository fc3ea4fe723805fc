; Promotion by LLVM or by ldslower may come before or after the lowering. Right: no alloca is left, and out[t] = t.
; RUN: opt-22 -S -passes=amdgpu-promote-alloca %s -o %t.llvm.ll && ldslower %s --no-promote -o %t.ours.ll
; RUN: for first in %t.llvm.ll %t.ours.ll; do ldslower "$first" --always-lower -o %t.ll && not holds "= alloca" %t.ll && execute %t.ll --numbers 1 --expect t || exit; done

target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [16 x i8] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %a = alloca { i32, [2 x i32] }, align 4, addrspace(5)
  store volatile i8 1, ptr addrspace(3) @v, align 1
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
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
