; Two internal variables were recorded with one name and scope, and @k gives both the same bytes.
; RUN: not ldslower check %s | filecheck %s
; CHECK: kernel @k: overlap: different internal variables named @buf
target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.k_a.lds = internal addrspace(3) global <{ [256 x i8] }> poison, align 16, !absolute_symbol !0
@ldslower.table.buf = internal addrspace(4) externally_initialized constant [1 x i32] zeroinitializer, align 4, !ldslower.table !1
@llvm.amdgcn.kernel.k_b.lds = internal addrspace(3) global <{ [256 x i8] }> poison, align 16, !absolute_symbol !0
@ldslower.table.buf.7 = internal addrspace(4) externally_initialized constant [1 x i32] zeroinitializer, align 4, !ldslower.table !1
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global <{ [256 x i8] }> poison, align 16, !absolute_symbol !8
define amdgpu_kernel void @k_a(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 !llvm.amdgcn.lds.kernel.id !4 !ldslower.frame !5 {
  call void @llvm.donothing() #5 [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.k_a.lds) ]
  %x = call i32 @swap_a(i32 %n, i32 %n)
  ret void
}
declare void @llvm.donothing() #1
define i32 @swap_a(i32 %t, i32 %x) #2 {
  %lds.call.0 = call i32 @llvm.amdgcn.lds.kernel.id()
  %lds.at.1 = getelementptr inbounds i32, ptr addrspace(4) @ldslower.table.buf, i32 %lds.call.0
  %lds.load.2 = load i32, ptr addrspace(4) %lds.at.1, align 4, !invariant.load !7
  %lds.inttoptr.3 = inttoptr i32 %lds.load.2 to ptr addrspace(3)
  %p = getelementptr inbounds i32, ptr addrspace(3) %lds.inttoptr.3, i32 %t
  %old = load i32, ptr addrspace(3) %p, align 4
  store i32 %x, ptr addrspace(3) %p, align 4
  ret i32 %old
}
declare noundef i32 @llvm.amdgcn.lds.kernel.id() #3
define amdgpu_kernel void @k_b(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 !llvm.amdgcn.lds.kernel.id !4 !ldslower.frame !5 {
  call void @llvm.donothing() #5 [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.k_b.lds) ]
  %x = call i32 @swap_b(i32 %n, i32 %n)
  ret void
}
define i32 @swap_b(i32 %t, i32 %x) #2 {
  %lds.call.0 = call i32 @llvm.amdgcn.lds.kernel.id()
  %lds.at.1 = getelementptr inbounds i32, ptr addrspace(4) @ldslower.table.buf.7, i32 %lds.call.0
  %lds.load.2 = load i32, ptr addrspace(4) %lds.at.1, align 4, !invariant.load !7
  %lds.inttoptr.3 = inttoptr i32 %lds.load.2 to ptr addrspace(3)
  %p = getelementptr inbounds i32, ptr addrspace(3) %lds.inttoptr.3, i32 %t
  %old = load i32, ptr addrspace(3) %p, align 4
  store i32 %x, ptr addrspace(3) %p, align 4
  ret i32 %old
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #6 !llvm.amdgcn.lds.kernel.id !9 !ldslower.frame !11 {
  call void @llvm.donothing() memory(inaccessiblemem: readwrite) [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.k.lds) ]
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %u = call i32 @swap_a(i32 %t, i32 %t)
  %v = call i32 @swap_b(i32 %t, i32 777)
  %x = call i32 @swap_a(i32 %t, i32 0)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-lds-size"="256" "target-cpu"="gfx90a" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { noinline "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" }
attributes #5 = { memory(inaccessiblemem: readwrite) }
!ldslower.version = !{!3}
!0 = !{i32 0, i32 1}
!1 = !{!2}
!2 = !{!"buf", !"3eee4fae23", !"variable", i32 0, i32 256, i32 4, i32 0}
!3 = !{i32 1}
!4 = !{i32 0}
!5 = !{!6}
!6 = !{!"buf", !"3eee4fae23", !"variable", i32 0, i32 256, i32 16, i32 0}
!7 = !{}
attributes #6 = { "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" "amdgpu-lds-size"="256" }
!8 = !{i32 0, i32 1}
!9 = !{i32 0}
!10 = !{!"buf", !"3eee4fae23", !"variable", i32 0, i32 256, i32 16, i32 0}
!11 = !{!10}
