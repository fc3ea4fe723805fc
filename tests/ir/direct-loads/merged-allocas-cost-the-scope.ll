; llc gives two allocas one stack slot, and then takes the alias metadata from the direct-to-LDS loads.
; Right: each read still waits, whether it has no scope, one from the input, or one that inlining makes.
; RUN: ldslower %s -o %t.ll && ldslower check %t.ll && ldslower %t.ll -o - | cmp - %t.ll
; RUN: emulate %t.ll --before %s --expect t

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4
@c = internal addrspace(3) global [64 x i32] poison, align 4
define internal i32 @read(ptr addrspace(3) noalias %tile, i32 %t) alwaysinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) %tile, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) noalias %in) #0 {
  %first = alloca [600 x i32], align 4, addrspace(5)
  %second = alloca [600 x i32], align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %x = load i32, ptr addrspace(3) %pa, align 4
  %gx = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %x
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %gx, ptr addrspace(3) @b, i32 4, i32 0, i32 0)
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  %y = load i32, ptr addrspace(3) %pb, align 4, !noalias !2
  %gy = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %y
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %gy, ptr addrspace(3) @c, i32 4, i32 0, i32 0)
  %z = call i32 @read(ptr addrspace(3) @c, i32 %t)

  call void @llvm.lifetime.start.p5(ptr addrspace(5) %first)
  %p = getelementptr inbounds i32, ptr addrspace(5) %first, i32 %t
  store volatile i32 %z, ptr addrspace(5) %p, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %first)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %second)
  %q = getelementptr inbounds i32, ptr addrspace(5) %second, i32 %t
  store volatile i32 %z, ptr addrspace(5) %q, align 4
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %second)

  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %z, ptr addrspace(1) %o, align 4, !alias.scope !2
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
