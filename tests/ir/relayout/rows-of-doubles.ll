; Each work-item has a row of doubles. The accesses stay 8 bytes wide.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect 't ^ 1' --cycles 0.35
; RUN: llc-22 -mcpu=gfx942 %t.ll -o - | holds ds_read_b64
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [16 x double]] poison, align 8

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [16 x double], ptr addrspace(3) @tile, i32 %t, i32 3
  %number = uitofp i32 %t to double
  store double %number, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [16 x double], ptr addrspace(3) @tile, i32 %partner, i32 3
  %found = load double, ptr addrspace(3) %other
  %value = fptoui double %found to i32
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
