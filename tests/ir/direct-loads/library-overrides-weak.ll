; A library that ldslower is not given holds the load, and replaces a weak function.
; Right: the read waits after LTO.
; RUN: split-file-22 %s %t
; RUN: not ldslower %t/a.ll -o %t/alone.ll && ldslower %t/a.ll %t/b.ll --out-dir %t/o
; RUN: llvm-link-22 %t/o/*.ll | opt-22 -passes='internalize,default<O2>' -internalize-public-api-list=k -S -o %t/linked.ll
; RUN: emulate %t/linked.ll --expect '2 * t'

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "target-cpu"="gfx942" }
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
define weak void @fetch(ptr addrspace(1) %g, ptr addrspace(3) %l) #1 {
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @fetch(ptr addrspace(1) %g, ptr addrspace(3) @a)
  call void @fetch(ptr addrspace(1) %g, ptr addrspace(3) @b)
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  %q = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  %y = load i32, ptr addrspace(3) %q, align 4
  %z = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %z, ptr addrspace(1) %o, align 4
  ret void
}

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "target-cpu"="gfx942" }
define void @fetch(ptr addrspace(1) %g, ptr addrspace(3) %l) #1 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) %l, i32 4, i32 0, i32 0)
  ret void
}
