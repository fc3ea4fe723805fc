; Each work-item fills a private array, and a callee reads it through a flat pointer. The last wave is not full.
; Right: the array moves to LDS, and each work-item still finds its own numbers, so out[t] = 10 * t + t % 6.
; RUN: ldslower %s --verify ir -o %t.ll && not holds '= alloca' %t.ll
; RUN: emulate %t.ll --before %s --group 5x7x3 --expect '10 * t + t % 6'
; RUN: opt-22 -O2 -S %t.ll -o %t.optimised.ll && emulate %t.optimised.ll --group 5x7x3 --expect '10 * t + t % 6'

target triple = "amdgcn-amd-amdhsa"

define internal i32 @pick(ptr %array, i32 %index) noinline #0 {
  %at = getelementptr inbounds i32, ptr %array, i32 %index
  %value = load i32, ptr %at
  ret i32 %value
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 !reqd_work_group_size !{i32 5, i32 7, i32 3} {
entry:
  %array = alloca [6 x i32], align 4, addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %rows = mul i32 %y, 5
  %planes = mul i32 %z, 35
  %in.plane = add i32 %x, %rows
  %t = add i32 %in.plane, %planes
  %base = mul i32 %t, 10
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %next, %fill ]
  %at = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %i
  %value = add i32 %base, %i
  store i32 %value, ptr addrspace(5) %at
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 6
  br i1 %again, label %fill, label %read
read:
  %flat = addrspacecast ptr addrspace(5) %array to ptr
  %index = urem i32 %t, 6
  %picked = call i32 @pick(ptr %flat, i32 %index)
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %picked, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="105,105" }
