; Where paths join, llc keeps the alias scopes of the direct-to-LDS loads of only one of them.
; Right: each read waits for its load, wherever the two lie, so out[t] = t.
; RUN: ldslower %s --verify ir -o %t.ll
; RUN: for llc in llc-19 llc-22; do emulate %t.ll --llc $llc --kernel on_one_path in_another_order in_a_loop before_the_branch --expect t || exit; done

target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [64 x i32] poison, align 4
@b = internal addrspace(3) global [64 x i32] poison, align 4

define amdgpu_kernel void @on_one_path(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %in.a = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %in.b = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  store volatile i32 0, ptr addrspace(3) %in.b
  store i32 7, ptr addrspace(3) %in.a
  %wanted = icmp eq i32 %n, 3
  br i1 %wanted, label %fetch, label %join
fetch:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  br label %join
join:
  %x = load i32, ptr addrspace(3) %in.a
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @in_another_order(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %in.a = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %in.b = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  %wanted = icmp eq i32 %n, 3
  br i1 %wanted, label %fetch.b, label %fetch.a
fetch.b:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @b, i32 4, i32 0, i32 0)
  br label %fetch.a
fetch.a:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %is.late = icmp eq i32 %m, 3
  br i1 %is.late, label %refetch, label %join
refetch:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @b, i32 4, i32 0, i32 0)
  br label %join
join:
  %x = load i32, ptr addrspace(3) %in.b
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @in_a_loop(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %in.a = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %in.b = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  store volatile i32 0, ptr addrspace(3) %in.b
  store i32 %t, ptr addrspace(3) %in.a
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr addrspace(3) %in.a
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %x
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @before_the_branch(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %in.a = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  %in.b = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  %wanted = icmp eq i32 %n, 3
  br i1 %wanted, label %clear, label %join
clear:
  store volatile i32 0, ptr addrspace(3) %in.b
  br label %join
join:
  %x = load i32, ptr addrspace(3) %in.a
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
