; A direct-to-LDS load writes at the wave's base, plus its offset, plus 4 or 16 bytes for each lane.
; RUN: not ldslower lint %s --mcpu gfx950 > %t.txt && filecheck %s < %t.txt && not holds 'in apart' < %t.txt
; CHECK: in unordered: {{.*}}read{{.*}}'tile'{{.*}}byte 256{{.*}}work-item 64 {{.*}}[race]
; CHECK: in too_far: {{.*}}copy{{.*}}'tile'{{.*}}work-item 127 {{.*}}2048 to 2059{{.*}}[out-of-bounds]
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [512 x i32] poison, align 16

define amdgpu_kernel void @unordered(ptr addrspace(1) %io) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) %own, i32 2, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 64)
  store i32 %x, ptr addrspace(1) %io
  ret void
}

define amdgpu_kernel void @apart(ptr addrspace(1) %io) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %io, ptr addrspace(3) %own, i32 16, i32 0, i32 0)
  %x = load <4 x i32>, ptr addrspace(3) %own
  store <4 x i32> %x, ptr addrspace(1) %io
  ret void
}

define amdgpu_kernel void @too_far(ptr addrspace(8) %buffer) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %t
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) %own, i32 12, i32 %t, i32 64, i32 16, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
