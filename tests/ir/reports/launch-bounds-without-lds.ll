; A kernel without LDS or allocas spills, because it allows 1,024 work-items. The report's text advises it too.
; RUN: ldslower report %s --assume-launch k=64 | tr -s '\n ' ' ' | filecheck %s
; CHECK: __launch_bounds__(64) would take scratch from {{[0-9]+}} to 0 bytes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %values) "target-cpu"="gfx942" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <160 x i32>, ptr addrspace(1) %values, i32 %id
  %many = load volatile <160 x i32>, ptr addrspace(1) %own
  store volatile <160 x i32> %many, ptr addrspace(1) %own
  ret void
}
