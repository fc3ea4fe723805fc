; Each kernel fills one half of an array while it reads the other, and waits by itself.
; Right: no wait is added, and llc makes the same code as of the input.
; RUN: ldslower %s -o %t.ll && test "$(grep -c "^ *call.*s.waitcnt" %t.ll)" = "$(grep -c "^ *call.*s.waitcnt" %s)"
; RUN: same_code %s %t.ll
; RUN: emulate %t.ll --before %s --kernel counted drained_first through_a_helper --numbers 4

target triple = "amdgcn-amd-amdhsa"
@ring = internal addrspace(3) global [2 x [64 x i32]] poison, align 16

define amdgpu_kernel void @counted(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %first, ptr addrspace(3) @ring, i32 4, i32 0, i32 0)
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %next = add nuw i32 %k, 1
  %half = and i32 %k, 1
  %other = xor i32 %half, 1
  %from = getelementptr inbounds [64 x i32], ptr addrspace(1) %in, i32 %next, i32 %t
  %to = getelementptr inbounds [64 x i32], ptr addrspace(3) @ring, i32 %other
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3953)
  %at = getelementptr inbounds [64 x i32], ptr addrspace(3) @ring, i32 %half, i32 %t
  %x = load i32, ptr addrspace(3) %at, align 4, !tbaa !0
  %more = add i32 %sum, %x
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %more, ptr addrspace(1) %o, align 4
  ret void
}

define amdgpu_kernel void @drained_first(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %first, ptr addrspace(3) @ring, i32 4, i32 0, i32 0)
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %next = add nuw i32 %k, 1
  %half = and i32 %k, 1
  %other = xor i32 %half, 1
  call void asm sideeffect "s_waitcnt vmcnt(0)", "~{memory}"()
  %from = getelementptr inbounds [64 x i32], ptr addrspace(1) %in, i32 %next, i32 %t
  %to = getelementptr inbounds [64 x i32], ptr addrspace(3) @ring, i32 %other
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  %at = getelementptr inbounds [64 x i32], ptr addrspace(3) @ring, i32 %half, i32 %t
  %x = load i32, ptr addrspace(3) %at, align 4, !tbaa !0
  %more = add i32 %sum, %x
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %more, ptr addrspace(1) %o, align 4
  ret void
}

define internal void @fetch(ptr addrspace(1) %from, ptr addrspace(3) %to) alwaysinline "target-cpu"="gfx942" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @through_a_helper(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  call void @fetch(ptr addrspace(1) %from, ptr addrspace(3) @ring)
  call void @fetch(ptr addrspace(1) %from, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @ring, i32 256))
  call void @llvm.amdgcn.s.waitcnt(i32 3953)
  %at = getelementptr inbounds i32, ptr addrspace(3) @ring, i32 %t
  %x = load i32, ptr addrspace(3) %at, align 4, !tbaa !0
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
