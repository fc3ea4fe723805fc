; clang copies a struct with a memcpy, and a pair of floats in it as one i64. The tile is as large as the budget, so only
; a swizzle serves, and these must be split.
; RUN: ldslower %s --relayout --mcpu gfx942 -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --cycles 0.35
; RUN: not holds 'call void @llvm.mem' %t.ll
; A copy moves bytes, so that poison in a struct's padding cannot spread to the field beside it.
; RUN: holds 'load <32 x i8>, ptr addrspace(1)' %t.ll
; CHECK: @tile is remapped{{.*}}o ^

target triple = "amdgcn-amd-amdhsa"
%particle = type { [8 x float] }
@tile = internal addrspace(3) global [64 x %particle] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr inbounds %particle, ptr addrspace(1) %in, i32 %t
  %own = getelementptr inbounds %particle, ptr addrspace(3) @tile, i32 %t
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 16 %own, ptr addrspace(1) align 4 %source, i64 32, i1 false)
  %pair = getelementptr inbounds i8, ptr addrspace(3) %own, i32 12
  store i64 30064771077, ptr addrspace(3) %pair, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirrored = xor i32 %t, 63
  %other = getelementptr inbounds %particle, ptr addrspace(3) @tile, i32 %mirrored
  %result = getelementptr inbounds %particle, ptr addrspace(1) %out, i32 %t
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align 4 %result, ptr addrspace(3) align 16 %other, i64 32, i1 false)
  ret void
}
