; No instruction moves 32 bytes, so the volatile accesses may be split in halves, and no further.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect '2 + (t ^ 1)' --cycles 0.35
; RUN: test $(grep -c '^  .*\(load\|store\) volatile <4 x i32>' %t.ll) = 4
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [256 x [8 x <8 x i32>]] poison, align 32

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [8 x <8 x i32>], ptr addrspace(3) @tile, i32 %t
  %eight = insertelement <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>, i32 %t, i32 5
  store volatile <8 x i32> %eight, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [8 x <8 x i32>], ptr addrspace(3) @tile, i32 %partner
  %found = load volatile <8 x i32>, ptr addrspace(3) %other
  %second = extractelement <8 x i32> %found, i32 1
  %sixth = extractelement <8 x i32> %found, i32 5
  %value = add i32 %second, %sixth
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
