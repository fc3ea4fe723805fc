; @peek only reads, so LLVM may sink its call, with the wait in it, into the branch that uses its result.
; Right: the kernel's own read has a wait of its own.
; RUN: ldslower %s --verify none -o %t.ll && emulate %t.ll --dynamic 256 --numbers 0 --expect '2 * (1 + t // 2)'

target triple = "amdgcn-amd-amdhsa"
@bias = internal addrspace(3) global [64 x i32] poison, align 4
@row = external addrspace(3) global [0 x i32], align 4
define internal i32 @twice(i32 %x) noinline memory(none) nounwind willreturn #0 {
  %y = shl i32 %x, 1
  ret i32 %y
}
define internal i32 @peek(ptr addrspace(3) %p) memory(argmem: read) nounwind willreturn nosync #0 {
  %x = load i32, ptr addrspace(3) %p, align 4, !tbaa !0
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %b = getelementptr inbounds i32, ptr addrspace(3) @bias, i32 %t
  store volatile i32 %t, ptr addrspace(3) %b, align 4, !tbaa !0
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @row, i32 4, i32 0, i32 0)
  %first = call i32 @peek(ptr addrspace(3) @row)
  %half = lshr i32 %t, 1
  %i = add nuw nsw i32 %half, 1
  %p = getelementptr inbounds i32, ptr addrspace(3) @row, i32 %i
  %x = load i32, ptr addrspace(3) %p, align 4, !tbaa !0
  %c = icmp eq i32 %n, 0
  br i1 %c, label %usual, label %rare
rare:
  store volatile i32 %first, ptr addrspace(1) %out, align 4
  br label %usual
usual:
  %y = call i32 @twice(i32 %x)
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %to, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
