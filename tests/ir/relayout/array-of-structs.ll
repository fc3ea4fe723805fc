; Each work-item has a struct of eight words, and uses two that lie apart.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --group 128 --expect '100 + (t ^ 64)' --cycles 0.35
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
%particle = type { [3 x i32], [3 x i32], i32, i32 }
@tile = internal addrspace(3) global [128 x %particle] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="128,128" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %position = getelementptr inbounds %particle, ptr addrspace(3) @tile, i32 %t, i32 0, i32 0
  store i32 %t, ptr addrspace(3) %position
  %mass = getelementptr inbounds %particle, ptr addrspace(3) @tile, i32 %t, i32 2
  store i32 100, ptr addrspace(3) %mass
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 64
  %other_position = getelementptr inbounds %particle, ptr addrspace(3) @tile, i32 %partner, i32 0, i32 0
  %other_mass = getelementptr inbounds %particle, ptr addrspace(3) @tile, i32 %partner, i32 2
  %x = load i32, ptr addrspace(3) %other_position
  %y = load i32, ptr addrspace(3) %other_mass
  %value = add i32 %x, %y
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
