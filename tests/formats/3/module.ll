; A little of everything that a summary, a plan and a lowered module can hold.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison, align 4
@spare = internal addrspace(3) global [64 x i32] poison, align 4
@common = internal addrspace(3) global [64 x i32] poison, align 4
@dynamic = external addrspace(3) global [0 x i32], align 4

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

define internal i32 @swap(ptr addrspace(3) %buffer, i32 %value) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) %buffer, i32 %item
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %neighbour = xor i32 %item, 1
  %theirs = getelementptr i32, ptr addrspace(3) %buffer, i32 %neighbour
  %read = load i32, ptr addrspace(3) %theirs
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %result = add i32 %read, %item
  ret i32 %result
}

define internal void @finish(ptr addrspace(1) %out, i32 %value, i32 %index) #0 {
  %held = alloca { i32, i32 }, addrspace(5)
  %slot = getelementptr inbounds i32, ptr addrspace(5) %held, i32 %index
  store i32 %value, ptr addrspace(5) %slot
  %a = call i32 @swap(ptr addrspace(3) @common, i32 %value)
  %b = call i32 @swap(ptr addrspace(3) @dynamic, i32 %a)
  %c = load i32, ptr addrspace(5) %slot
  %sum = add i32 %b, %c
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @first(ptr addrspace(1) %out, i32 %index) #0 {
  %own = alloca { i32, i32 }, addrspace(5)
  %slot = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %index
  %a = call i32 @swap(ptr addrspace(3) @tile, i32 5)
  store i32 %a, ptr addrspace(5) %slot
  %b = call i32 @swap(ptr addrspace(3) @spare, i32 %a)
  %c = load i32, ptr addrspace(5) %slot
  %sum = mul i32 %b, %c
  call void @finish(ptr addrspace(1) %out, i32 %sum, i32 %index)
  ret void
}

define amdgpu_kernel void @second(ptr addrspace(1) %out, i32 %index) #0 {
  call void @finish(ptr addrspace(1) %out, i32 7, i32 %index)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
