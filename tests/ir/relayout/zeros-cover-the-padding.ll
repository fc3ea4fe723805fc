; The clear is sized for the padded variable, so the last row starts as zeros too.
; RUN: ldslower %s --relayout --zero-init -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --expect 't ^ 1'
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] zeroinitializer, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %written = load i32, ptr addrspace(3) %other
  %last = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner, i32 31
  %zero = load i32, ptr addrspace(3) %last
  %value = add i32 %written, %zero
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
