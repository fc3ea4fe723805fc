; The struct and the table have lost their names. @k writes @v at 0, and @get is sent to 256.
; RUN: not ldslower check %s | filecheck %s
; CHECK: kernel @k: address: the kernel has @v both at 0 and at 256
target triple = "amdgcn-amd-amdhsa"
@0 = internal addrspace(3) global <{ [64 x i32] }> poison, align 16, !absolute_symbol !0
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global <{ [256 x i8] }> poison, section ".lds", align 16, !absolute_symbol !8
@1 = internal addrspace(4) externally_initialized constant [2 x i32] [i32 0, i32 256], align 4, !ldslower.table !10
define i32 @get(i32 %0) #0 {
  %2 = call i32 @llvm.amdgcn.lds.kernel.id()
  %3 = getelementptr inbounds i32, ptr addrspace(4) @1, i32 %2
  %4 = load i32, ptr addrspace(4) %3, align 4, !invariant.load !4
  %5 = inttoptr i32 %4 to ptr addrspace(3)
  %6 = getelementptr inbounds i32, ptr addrspace(3) %5, i32 %0
  %7 = load i32, ptr addrspace(3) %6, align 4
  ret i32 %7
}
define amdgpu_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %1, i32 %2) #3 !llvm.amdgcn.lds.kernel.id !11 !ldslower.frame !14 {
  call void @llvm.donothing() memory(inaccessiblemem: readwrite) [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.k.lds) ]
  %4 = call i32 @llvm.amdgcn.workitem.id.x()
  %5 = getelementptr inbounds i32, ptr addrspace(3) @0, i32 %4
  %6 = add i32 %4, 100
  store i32 %6, ptr addrspace(3) %5, align 4
  %7 = call i32 @get(i32 %4)
  %8 = getelementptr inbounds i32, ptr addrspace(1) %0, i32 %4
  store i32 %7, ptr addrspace(1) %8, align 4
  ret void
}
declare noundef i32 @llvm.amdgcn.lds.kernel.id() #2
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2
attributes #0 = { noinline "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" }
attributes #1 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-lds-size"="256" "target-cpu"="gfx90a" }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
!ldslower.version = !{!3}
!0 = !{i32 0, i32 1}
!1 = !{!2}
!2 = !{!"v", !"bf569158b3", !"variable", i32 0, i32 256, i32 4, i32 0}
!3 = !{i32 1}
!4 = !{}
!5 = !{i32 0}
!6 = !{!7}
!7 = !{!"v", !"bf569158b3", !"variable", i32 0, i32 256, i32 16, i32 0}
declare void @llvm.donothing()
attributes #3 = { "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" "amdgpu-lds-size"="512" }
!8 = !{i32 256, i32 257}
!9 = !{!"v", !"bf569158b3", !"variable", i32 0, i32 256, i32 4, i32 0}
!10 = !{!9}
!11 = !{i32 1}
!12 = !{!"v", !"bf569158b3", !"variable", i32 0, i32 256, i32 16, i32 0}
!13 = !{!"v", !"bf569158b3", !"variable", i32 256, i32 256, i32 16, i32 0}
!14 = !{!12, !13}
