; Each module that uses a `linkonce_odr` variable defines it, so this one can have its own, unless a kernel that holds it
; runs code from another module.
; RUN: cases %s --no-lds-in '*' --relayout --verify none | filecheck %s

target triple = "amdgcn-amd-amdhsa"
$tile = comdat any
@tile = linkonce_odr hidden addrspace(3) global [64 x [32 x i32]] undef, comdat, align 16

;--- complete
; CHECK-LABEL: --- complete:
; CHECK: @tile is remapped
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

;--- calls-another-module
; CHECK-LABEL: --- calls-another-module:
; CHECK: @tile stays: {{.*}}not internal
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @elsewhere()
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
declare void @elsewhere()
