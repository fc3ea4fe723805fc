; Each kernel has two allocas of 25 words, and 64 work-items. Right: they share a slice, of 6400 bytes in all, only if
; their markers keep them apart on every path and around every access.
; RUN: ldslower %s --mcpu gfx942 --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE

target triple = "amdgcn-amd-amdhsa"

; One ends before the other starts.
; REUSE: @in_turn: 6400 bytes
define amdgpu_kernel void @in_turn(i32 %n) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %y = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %in_x = getelementptr i32, ptr addrspace(5) %x, i32 %n
  %in_y = getelementptr i32, ptr addrspace(5) %y, i32 %n
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_x
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %x)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %y)
  store i32 %t, ptr addrspace(5) %in_y
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %y)
  ret void
}

; %y lives inside the lifetime of %x.
; REUSE: @nested: 13056 bytes
define amdgpu_kernel void @nested(i32 %n) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %y = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %in_x = getelementptr i32, ptr addrspace(5) %x, i32 %n
  %in_y = getelementptr i32, ptr addrspace(5) %y, i32 %n
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_x
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %y)
  store i32 %t, ptr addrspace(5) %in_y
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %y)
  store i32 %t, ptr addrspace(5) %in_x
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %x)
  ret void
}

; The inner one has more accesses here, so it is placed first.
; REUSE: @nested_the_other_way: 13056 bytes
define amdgpu_kernel void @nested_the_other_way(i32 %n) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %y = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %in_x = getelementptr i32, ptr addrspace(5) %x, i32 %n
  %in_y = getelementptr i32, ptr addrspace(5) %y, i32 %n
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %y)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_x
  store i32 %t, ptr addrspace(5) %in_x
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_y
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %y)
  ret void
}

; %x is accessed after its end, so its markers are not relied on.
; REUSE: @used_outside: 13056 bytes
define amdgpu_kernel void @used_outside(i32 %n) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %y = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %in_x = getelementptr i32, ptr addrspace(5) %x, i32 %n
  %in_y = getelementptr i32, ptr addrspace(5) %y, i32 %n
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_x
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %x)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %y)
  store i32 %t, ptr addrspace(5) %in_y
  store i32 %t, ptr addrspace(5) %in_x
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %y)
  ret void
}

; On the longer path %x is still live when %y starts.
; REUSE: @ended_on_one_path: 13056 bytes
define amdgpu_kernel void @ended_on_one_path(i32 %n) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %y = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %in_x = getelementptr i32, ptr addrspace(5) %x, i32 %n
  %in_y = getelementptr i32, ptr addrspace(5) %y, i32 %n
  %wanted = icmp eq i32 %n, 0
  br i1 %wanted, label %one, label %join
one:
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_x
  br label %join
join:
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %y)
  store i32 %t, ptr addrspace(5) %in_y
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %y)
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %x)
  ret void
}

; %x is still live when the loop comes round to %y.
; REUSE: @live_on_the_next_trip: 13056 bytes
define amdgpu_kernel void @live_on_the_next_trip(i32 %n) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %y = alloca { i32, [24 x i32] }, align 4, addrspace(5)
  %in_x = getelementptr i32, ptr addrspace(5) %x, i32 %n
  %in_y = getelementptr i32, ptr addrspace(5) %y, i32 %n
  br label %loop
loop:
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %y)
  store i32 %t, ptr addrspace(5) %in_y
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %y)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %x)
  store i32 %t, ptr addrspace(5) %in_x
  %more = icmp eq i32 %n, 0
  br i1 %more, label %loop, label %done
done:
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %x)
  ret void
}
