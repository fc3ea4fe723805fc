; The kernel uses dynamic LDS as if it were more aligned than it states, which LLVM's frame allows.
; Right: once the tile is remapped, dynamic LDS states the widest alignment, wherever the frame now ends.
; RUN: ldslower %s --relayout --dynamic-lds 1024 -v -o %t.ll 2>&1 | grep remapped && holds '^@dynamic = .*align 16' %t.ll

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 4
@dynamic = external addrspace(3) global [0 x i8], align 1

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store volatile i32 %t, ptr addrspace(3) %row, align 4
  %x = load volatile i32, ptr addrspace(3) %row, align 4
  store volatile i32 %x, ptr addrspace(3) @dynamic, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
