; @k writes its own copy of @v, and @get reads the one that has an address.
; RUN: not ldslower check %s | filecheck %s
; CHECK: kernel @k: address: @v is at 512 (via @k -> @get){{.*}}at 0
target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global <{ [64 x i32] }> poison, align 16, !absolute_symbol !0
@v = linkonce_odr addrspace(3) global [64 x i32] poison, section ".lds", align 16, !absolute_symbol !1
@big = internal addrspace(3) global [128 x i32] poison, align 16, !absolute_symbol !0
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #4 !ldslower.frame !3 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds, i32 %t
  %w = add i32 %t, 100
  store i32 %w, ptr addrspace(3) %p, align 4
  %x = call i32 @get(i32 %t)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1
define i32 @get(i32 %i) #2 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @v, i32 %i
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
define void @put(i32 %i) #2 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @big, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}
define amdgpu_kernel void @k2(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #3 {
  call void @put(i32 %n)
  %x = call i32 @get(i32 %n)
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-lds-size"="256" "target-cpu"="gfx90a" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { noinline "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" }
attributes #3 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-lds-size"="768" "target-cpu"="gfx90a" }
!ldslower.version = !{!2}
!0 = !{i32 0, i32 1}
!1 = !{i32 512, i32 513}
!2 = !{i32 1}
!3 = !{!4}
!4 = !{!"v", !"", !"variable", i32 0, i32 256, i32 16, i32 0}
attributes #4 = { "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx90a" "amdgpu-lds-size"="768" }
