; The optimiser has moved @dyn into @fill, where it is address 0.
; RUN: not ldslower check %s | filecheck %s
; CHECK: kernel @k: address: @dyn (via @k -> @fill) has no address
target triple = "amdgcn-amd-amdhsa"
@dyn = external local_unnamed_addr addrspace(3) global [0 x i32], align 4
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global <{ [64 x i32] }> poison, align 16, !absolute_symbol !0
define internal fastcc void @fill(i32 range(i32 0, 1024) %t) unnamed_addr #0 {
  %p = getelementptr inbounds nuw i32, ptr addrspace(3) @dyn, i32 %t
  store i32 777, ptr addrspace(3) %p, align 4
  ret void
}
define protected amdgpu_kernel void @k(ptr addrspace(1) writeonly captures(none) %out, ptr addrspace(1) readnone captures(none) %in, i32 %n) local_unnamed_addr #1 !ldslower.frame !2 {
  %t = tail call i32 @llvm.amdgcn.workitem.id.x()
  %ps = getelementptr inbounds nuw i32, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds, i32 %t
  store i32 %t, ptr addrspace(3) %ps, align 4
  tail call fastcc void @fill(i32 %t)
  %m = lshr i32 %n, 8
  %q = getelementptr inbounds nuw i32, ptr addrspace(3) %ps, i32 %m
  %x = load i32, ptr addrspace(3) %q, align 4
  %1 = zext nneg i32 %t to i64
  %o = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %1
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2
attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, argmem: write, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,64" "amdgpu-lds-size"="256" "target-cpu"="gfx90a" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
!ldslower.version = !{!1}
!0 = !{i32 0, i32 1}
!1 = !{i32 1}
!2 = !{!3}
!3 = !{!"s", !"7058173ad4", !"variable", i32 0, i32 256, i32 16, i32 0}
