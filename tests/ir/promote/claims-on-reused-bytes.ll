; Bytes that serve two allocas, two calls or two lifetimes carry no claim that accesses to them differ, in any
; function that sees them. Bytes that serve one object keep their claims. Where a claim cannot be dropped for good,
; the bytes are not shared.
; RUN: ldslower %s --verify ir --strategy table -o %t.ll && filecheck %s < %t.ll
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define internal void @flat_below(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define internal void @flat_below(ptr %p) #0 {
  store i32 1, ptr %p, !tbaa !0
  ret void
}

; CHECK-LABEL: define internal void @flat(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define internal void @flat(ptr %p) #0 {
  %l = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  store i32 1, ptr %l, !invariant.group !{}
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @flat_below(ptr %p), !noalias !5
  ret void
}

; CHECK-LABEL: define internal void @sliced(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define internal void @sliced(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at, !tbaa !0, !llvm.access.group !6
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @flat(ptr %f)
  %s = call ptr @llvm.invariant.start.p5(i64 4, ptr addrspace(5) %a)
  %v = load i32, ptr addrspace(5) %a, !invariant.load !{}
  call void @llvm.invariant.end.p5(ptr %s, i64 4, ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: define internal void @between(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define internal void @between(i32 %i) #0 {
  call void @sliced(i32 %i), !noalias !5
  ret void
}

; CHECK-LABEL: @two_calls(
; CHECK-NEXT: donothing
; CHECK-NEXT: @between(i32 %i), !alias.scope !5{{$}}
; CHECK-NEXT: @between(i32 %i){{$}}
; CHECK: call void %target(i32 %i){{$}}
define amdgpu_kernel void @two_calls(ptr %target, i32 %i) #0 {
  call void @between(i32 %i), !alias.scope !5
  call void @between(i32 %i), !noalias !5
  call void %target(i32 %i), !noalias !5, !tbaa !0
  ret void
}

; CHECK-LABEL: @two_allocas(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define amdgpu_kernel void @two_allocas(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %b = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at, !invariant.group !{}
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %b)
  %b.at = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  store i32 %i, ptr addrspace(5) %b.at, !noalias !5
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %b)
  
  ret void
}

; CHECK-LABEL: @two_lifetimes(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define amdgpu_kernel void @two_lifetimes(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at, !tbaa !0
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  store i32 0, ptr addrspace(5) %a, !noalias !5
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  
  ret void
}

; CHECK-LABEL: @lifetime_in_loop(
; CHECK-NOT: {{= alloca|!tbaa|!noalias|!invariant.group|%a.*!invariant.load|!llvm.access|@llvm.invariant.start}}
; CHECK: ret void
define amdgpu_kernel void @lifetime_in_loop(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  br label %loop
loop:
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at, !tbaa !0
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  %c = icmp eq i32 %i, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @one_object(
; CHECK: %a = getelementptr
; CHECK: store {{.*}} !tbaa
define amdgpu_kernel void @one_object(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at, !tbaa !0
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  
  ret void
}

; CHECK-LABEL: define linkonce_odr void @replaceable(
define linkonce_odr void @replaceable(ptr %p) #0 {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: define internal void @calls_replaceable(
; CHECK: %a = alloca
define internal void @calls_replaceable(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @forwards(ptr %f)
  ret void
}

; CHECK-LABEL: define internal void @forwards(
define internal void @forwards(ptr %p) #0 {
  call void @replaceable(ptr %p)
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  tail call void @calls_replaceable(i32 %i)
  ret void
}

; CHECK-LABEL: @replaceable_in_two_lifetimes(
; CHECK: %a = alloca
define amdgpu_kernel void @replaceable_in_two_lifetimes(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  call void @replaceable(ptr %f)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  call void @replaceable(ptr %f)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  
  ret void
}

; CHECK-LABEL: @own_bytes(
; CHECK-DAG: = getelementptr i8, {{.*}}, i32 0
; CHECK-DAG: = getelementptr i8, {{.*}}, i32 16
define amdgpu_kernel void @own_bytes(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %b = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  call void @replaceable(ptr %f)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %b)
  %b.at = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  store i32 %i, ptr addrspace(5) %b.at
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %b)
  
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
!3 = distinct !{!3}
!4 = distinct !{!4, !3}
!5 = !{!4}
!6 = distinct !{}
