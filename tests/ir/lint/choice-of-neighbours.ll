; Half of the work-items write @a and half @b. Once the two lie side by side, that looks like an overrun of the first.
; RUN: ldslower %s --verify none -o %t.ll && ldslower lint %s %t.ll -j1 --format json | filecheck %s --check-prefix CLEAN
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [32 x i32] poison, align 4
@b = internal addrspace(3) global [32 x i32] poison, align 4
define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 32
  %index = and i32 %t, 31
  %base = select i1 %low, ptr addrspace(3) @a, ptr addrspace(3) @b
  %own = getelementptr i32, ptr addrspace(3) %base, i32 %index
  store i32 %t, ptr addrspace(3) %own
  ret void
}
; CLEAN: "findings": []
; CLEAN: "coverage": 1.0
