; The read is noalias at the call, so inlining gives it a scope, while merging the allocas takes the load's away.
; Right: the read waits.
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && emulate %t.ll --expect t
; RUN: opt-22 -S -O2 %t.ll -o %t.opt.ll && emulate %t.opt.ll --expect t

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x i32] poison, align 4
@other = internal addrspace(3) global [64 x i32] poison, align 4
define internal i32 @read(ptr addrspace(3) noalias %row, i32 %t) alwaysinline #0 {
  %at = getelementptr inbounds i32, ptr addrspace(3) %row, i32 %t
  %x = load i32, ptr addrspace(3) %at, align 4
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %first = alloca [600 x i32], align 4, addrspace(5)
  %second = alloca [600 x i32], align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 0, ptr addrspace(3) @other, align 4
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  %x = call i32 @read(ptr addrspace(3) noalias @tile, i32 %t)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %first)
  %p = getelementptr inbounds i32, ptr addrspace(5) %first, i32 %t
  store volatile i32 %x, ptr addrspace(5) %p, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %first)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %second)
  %q = getelementptr inbounds i32, ptr addrspace(5) %second, i32 %t
  store volatile i32 %x, ptr addrspace(5) %q, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %second)
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
