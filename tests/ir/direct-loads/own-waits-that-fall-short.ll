; Each kernel has a wait of its own, which does not cover its last read. With !tbaa, llc alone loses all three.
; Right: each of those reads waits, also where all LDS is dynamic.
; RUN: ldslower %s -o %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll
; RUN: emulate %t.ll --kernel second_half filled_again on_one_path --dynamic 512 --numbers 0 --expect '2 * t + 64'

target triple = "amdgcn-amd-amdhsa"
@rows = external addrspace(3) global [0 x i32], align 16

define amdgpu_kernel void @second_half(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !3
  %a = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %b = getelementptr inbounds i32, ptr addrspace(1) %a, i32 64
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %a, ptr addrspace(3) @rows, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %b, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @rows, i32 256), i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3953)
  %p = getelementptr i32, ptr addrspace(3) @rows, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4, !tbaa !0
  %q = getelementptr i32, ptr addrspace(3) %p, i32 64
  %y = load i32, ptr addrspace(3) %q, align 4, !tbaa !0
  %sum = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %o, align 4
  ret void
}

define amdgpu_kernel void @filled_again(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %b = getelementptr inbounds i32, ptr addrspace(1) %a, i32 64
  %p = getelementptr i32, ptr addrspace(3) @rows, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %a, ptr addrspace(3) @rows, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3952)
  %x = load i32, ptr addrspace(3) %p, align 4, !tbaa !0
  call void @llvm.amdgcn.s.waitcnt(i32 49279)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %b, ptr addrspace(3) @rows, i32 4, i32 0, i32 0)
  %y = load i32, ptr addrspace(3) %p, align 4, !tbaa !0
  %sum = add i32 %x, %y
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %o, align 4
  ret void
}

define amdgpu_kernel void @on_one_path(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %row = getelementptr [64 x i32], ptr addrspace(3) @rows, i32 %n
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %a, ptr addrspace(3) %row, i32 4, i32 0, i32 0)
  %is_careful = icmp ne i32 %n, 0
  br i1 %is_careful, label %wait, label %read
wait:
  call void @llvm.amdgcn.s.waitcnt(i32 3952)
  br label %read
read:
  %p = getelementptr i32, ptr addrspace(3) %row, i32 %t
  %x = load i32, ptr addrspace(3) %p, align 4, !tbaa !0
  %twice = shl i32 %x, 1
  %sum = add i32 %twice, 64
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %o, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{i32 0, i32 64}
