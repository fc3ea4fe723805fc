; Two remapped tiles still share their bytes, and the alloca still moves into LDS.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --group 128 --expect 't ^ 65' --cycles 0.35
; CHECK: 2 sharing bytes{{.*}}promoting %private{{.*}}@later is remapped{{.*}}@tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [144 x [32 x i32]] poison, align 16
@later = internal addrspace(3) global [144 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %offset, i32 %same_offset) "amdgpu-flat-work-group-size"="128,128" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %private = alloca [2 x { i32, i16, i8 }], addrspace(5)
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %first = load i32, ptr addrspace(3) %other
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %later_own = getelementptr inbounds [32 x i32], ptr addrspace(3) @later, i32 %t
  store i32 %first, ptr addrspace(3) %later_own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %far = xor i32 %t, 64
  %later_other = getelementptr inbounds [32 x i32], ptr addrspace(3) @later, i32 %far
  %second = load i32, ptr addrspace(3) %later_other
  %bytes = getelementptr i8, ptr addrspace(5) %private, i32 %offset
  store i32 %second, ptr addrspace(5) %bytes, align 1
  %again = getelementptr i8, ptr addrspace(5) %private, i32 %same_offset
  %value = load i32, ptr addrspace(5) %again, align 1
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
