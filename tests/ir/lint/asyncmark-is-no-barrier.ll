; An asyncmark orders no waves, so @wrong has a race.
; RUN: not ldslower lint %s > %t.txt && holds 'in wrong: .*\[race\]' < %t.txt && not holds 'in right' < %t.txt
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [256 x i32] poison, align 16
define amdgpu_kernel void @wrong(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="256,256" "target-cpu"="gfx950" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.amdgcn.asyncmark()
  %mirror = xor i32 %id, 255
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %value = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.asyncmark() nounwind
declare void @llvm.amdgcn.s.barrier()
define amdgpu_kernel void @right(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="256,256" "target-cpu"="gfx950" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  call void @llvm.amdgcn.asyncmark()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = xor i32 %id, 255
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %value = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}
