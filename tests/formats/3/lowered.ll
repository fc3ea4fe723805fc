; A little of everything that a summary, a plan and a lowered module can hold.
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"


@llvm.amdgcn.kernel.first.lds = internal addrspace(3) global <{ [64 x i32], [1024 x i8] }> poison, align 16, !absolute_symbol !0
@llvm.amdgcn.kernel.second.lds = internal addrspace(3) global <{ [64 x i32], [512 x i8] }> poison, align 16, !absolute_symbol !0
@ldslower.table.common = internal addrspace(4) externally_initialized constant [2 x i32] [i32 0, i32 0], align 4, !ldslower.table !2
@ldslower.table.dynamic = internal addrspace(4) externally_initialized constant [2 x i32] [i32 1280, i32 768], align 4, !ldslower.table !4
@ldslower.table.allocas.finish = internal addrspace(4) externally_initialized constant [2 x [2 x i32]] [[2 x i32] [i32 264, i32 16], [2 x i32] [i32 256, i32 8]], align 4, !ldslower.table !7
@llvm.amdgcn.first.dynlds = external addrspace(3) global [0 x i8], align 4, !absolute_symbol !9
@llvm.amdgcn.second.dynlds = external addrspace(3) global [0 x i8], align 4, !absolute_symbol !11
@ldslower.keep = internal addrspace(1) constant [2 x ptr addrspace(3)] [ptr addrspace(3) @llvm.amdgcn.kernel.first.lds, ptr addrspace(3) @llvm.amdgcn.kernel.second.lds], section "llvm.metadata"
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @ldslower.keep to ptr)], section "llvm.metadata"

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

define internal i32 @swap(ptr addrspace(3) %buffer, i32 %value) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) %buffer, i32 %item
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %neighbour = xor i32 %item, 1
  %theirs = getelementptr i32, ptr addrspace(3) %buffer, i32 %neighbour
  %read = load i32, ptr addrspace(3) %theirs
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %result = add i32 %read, %item
  ret i32 %result
}

define internal void @finish(ptr addrspace(1) %out, i32 %value, i32 %index) #0 {
  %lds.call.0 = call i32 @llvm.amdgcn.lds.kernel.id()
  %lds.at.1 = getelementptr inbounds i32, ptr addrspace(4) @ldslower.table.common, i32 %lds.call.0
  %lds.load.2 = load i32, ptr addrspace(4) %lds.at.1, align 4, !invariant.load !8
  %lds.inttoptr.3 = inttoptr i32 %lds.load.2 to ptr addrspace(3)
  %lds.at.4 = getelementptr inbounds i32, ptr addrspace(4) @ldslower.table.dynamic, i32 %lds.call.0
  %lds.load.5 = load i32, ptr addrspace(4) %lds.at.4, align 4, !invariant.load !8
  %lds.inttoptr.6 = inttoptr i32 %lds.load.5 to ptr addrspace(3)
  %lds.call.7 = call i32 @llvm.amdgcn.workitem.id.z()
  %lds.call.8 = call i32 @llvm.amdgcn.workitem.id.y()
  %lds.call.9 = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %lds.at.10 = getelementptr inbounds i8, ptr addrspace(4) %lds.call.9, i32 4
  %lds.load.11 = load i32, ptr addrspace(4) %lds.at.10, align 4, !invariant.load !8
  %lds.lshr.12 = lshr i32 %lds.load.11, 16
  %lds.mul.13 = mul nuw nsw i32 %lds.call.7, %lds.lshr.12
  %lds.add.14 = add nuw nsw i32 %lds.mul.13, %lds.call.8
  %lds.call.15 = call i32 @llvm.amdgcn.workitem.id.x()
  %lds.call.16 = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %lds.at.17 = getelementptr inbounds i8, ptr addrspace(4) %lds.call.16, i32 4
  %lds.load.18 = load i32, ptr addrspace(4) %lds.at.17, align 4, !invariant.load !8
  %lds.and.19 = and i32 %lds.load.18, 65535
  %lds.mul.20 = mul nuw nsw i32 %lds.add.14, %lds.and.19
  %lds.add.21 = add nuw nsw i32 %lds.mul.20, %lds.call.15
  %lds.at.22 = getelementptr inbounds [2 x i32], ptr addrspace(4) @ldslower.table.allocas.finish, i32 %lds.call.0, i32 0
  %lds.load.23 = load i32, ptr addrspace(4) %lds.at.22, align 4, !invariant.load !8
  %lds.inttoptr.24 = inttoptr i32 %lds.load.23 to ptr addrspace(3)
  %lds.at.25 = getelementptr inbounds [2 x i32], ptr addrspace(4) @ldslower.table.allocas.finish, i32 %lds.call.0, i32 1
  %lds.load.26 = load i32, ptr addrspace(4) %lds.at.25, align 4, !invariant.load !8
  %lds.mul.27 = mul nuw nsw i32 %lds.add.21, %lds.load.26
  %lds.at.28 = getelementptr inbounds i8, ptr addrspace(3) %lds.inttoptr.24, i32 %lds.mul.27
  %held = getelementptr i8, ptr addrspace(3) %lds.at.28, i32 0
  %slot = getelementptr inbounds i32, ptr addrspace(3) %held, i32 %index
  store i32 %value, ptr addrspace(3) %slot
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  %a = call i32 @swap(ptr addrspace(3) %lds.inttoptr.3, i32 %value)
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  %b = call i32 @swap(ptr addrspace(3) %lds.inttoptr.6, i32 %a)
  %c = load i32, ptr addrspace(3) %slot
  %sum = add i32 %b, %c
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @first(ptr addrspace(1) %out, i32 %index) #1 !llvm.amdgcn.lds.kernel.id !10 !ldslower.frame !18 !ldslower.launch !19 {
  call void @llvm.donothing() memory(inaccessiblemem: readwrite) [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.first.dynlds) ]
  %lds.call.0 = call i32 @llvm.amdgcn.workitem.id.z()
  %lds.call.1 = call i32 @llvm.amdgcn.workitem.id.y()
  %lds.call.2 = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %lds.at.3 = getelementptr inbounds i8, ptr addrspace(4) %lds.call.2, i32 4
  %lds.load.4 = load i32, ptr addrspace(4) %lds.at.3, align 4, !invariant.load !8
  %lds.lshr.5 = lshr i32 %lds.load.4, 16
  %lds.mul.6 = mul nuw nsw i32 %lds.call.0, %lds.lshr.5
  %lds.add.7 = add nuw nsw i32 %lds.mul.6, %lds.call.1
  %lds.call.8 = call i32 @llvm.amdgcn.workitem.id.x()
  %lds.call.9 = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %lds.at.10 = getelementptr inbounds i8, ptr addrspace(4) %lds.call.9, i32 4
  %lds.load.11 = load i32, ptr addrspace(4) %lds.at.10, align 4, !invariant.load !8
  %lds.and.12 = and i32 %lds.load.11, 65535
  %lds.mul.13 = mul nuw nsw i32 %lds.add.7, %lds.and.12
  %lds.add.14 = add nuw nsw i32 %lds.mul.13, %lds.call.8
  %lds.mul.15 = mul nuw nsw i32 %lds.add.14, 16
  %lds.at.16 = getelementptr inbounds i8, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @llvm.amdgcn.kernel.first.lds, i32 256), i32 %lds.mul.15
  %own = getelementptr i8, ptr addrspace(3) %lds.at.16, i32 0
  %slot = getelementptr inbounds i32, ptr addrspace(3) %own, i32 %index
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  %a = call i32 @swap(ptr addrspace(3) @llvm.amdgcn.kernel.first.lds, i32 5)
  store i32 %a, ptr addrspace(3) %slot
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  %b = call i32 @swap(ptr addrspace(3) @llvm.amdgcn.kernel.first.lds, i32 %a)
  %c = load i32, ptr addrspace(3) %slot
  %sum = mul i32 %b, %c
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @finish(ptr addrspace(1) %out, i32 %sum, i32 %index)
  ret void
}

define amdgpu_kernel void @second(ptr addrspace(1) %out, i32 %index) #2 !llvm.amdgcn.lds.kernel.id !12 !ldslower.frame !21 !ldslower.launch !19 {
  call void @llvm.donothing() memory(inaccessiblemem: readwrite) [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.second.lds) ]
  call void @llvm.donothing() memory(inaccessiblemem: readwrite) [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.second.dynlds) ]
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @llvm.amdgcn.wave.barrier()
  call void @finish(ptr addrspace(1) %out, i32 7, i32 %index)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

declare void @llvm.amdgcn.wave.barrier()
declare i32 @llvm.amdgcn.lds.kernel.id()
declare i32 @llvm.amdgcn.workitem.id.z()
declare i32 @llvm.amdgcn.workitem.id.y()
declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
declare void @llvm.donothing()

attributes #1 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" "amdgpu-lds-size"="1280,1280" "ldslower-routes"="" }
attributes #2 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" "amdgpu-lds-size"="768,768" "ldslower-routes"="" }

!ldslower.dynamic = !{!22}
!ldslower.version = !{!23}
!0 = !{i32 0, i32 1}
!1 = !{!"common", !"51ab89c020", !"variable", i32 0, i32 256, i32 16, i32 0}
!2 = !{!1}
!3 = !{!"#dynamic.4", !"51ab89c020", !"dynamic", i32 0, i32 0, i32 4, i32 0}
!4 = !{!3}
!5 = !{!"finish", !"51ab89c020", !"slice", i32 0, i32 8, i32 4, i32 0}
!6 = !{!"finish", !"51ab89c020", !"stride", i32 0, i32 8, i32 4, i32 0}
!7 = !{!5, !6}
!8 = !{}
!9 = !{i32 1280, i32 1281}
!10 = !{i32 0}
!11 = !{i32 768, i32 769}
!12 = !{i32 1}
!13 = !{!"tile", !"51ab89c020", !"shared", i32 0, i32 256, i32 16, i32 0}
!14 = !{!"spare", !"51ab89c020", !"shared", i32 0, i32 256, i32 16, i32 0}
!15 = !{!"common", !"51ab89c020", !"shared", i32 0, i32 256, i32 16, i32 0}
!16 = !{!"finish", !"51ab89c020", !"slice", i32 264, i32 8, i32 4, i32 16}
!17 = !{!"%own", !"51ab89c020", !"slice", i32 256, i32 8, i32 4, i32 16}
!18 = !{!13, !14, !15, !16, !17}
!19 = !{!"64,64,any,ragged"}
!20 = !{!"finish", !"51ab89c020", !"slice", i32 256, i32 8, i32 4, i32 8}
!21 = !{!1, !20}
!22 = !{!"dynamic"}
!23 = !{i32 3}
