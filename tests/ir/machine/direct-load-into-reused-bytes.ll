; Each wave fetches its half of @first straight into LDS, and reads the other half. Then both do the same with @second.
; Right: the tiles share their bytes, and no fetch lands before the other wave's read, so out[t] = 2 * (t ^ 64) + 1000.
; RUN: ldslower %s --verify ir -o %t.ll && holds '"amdgpu-lds-size"="32768"' %t.ll
; RUN: emulate %t.ll --before %s --group 128 --expect '2 * (t ^ 64) + 1000'

target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [8192 x i32] poison, align 16
@second = internal addrspace(3) global [8192 x i32] poison, align 16

define internal void @wait_for_all() alwaysinline #0 {
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %half = and i32 %t, 64
  %partner = xor i32 %t, 64
  %from.first = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %to.first = getelementptr i32, ptr addrspace(3) @first, i32 %half
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from.first, ptr addrspace(3) %to.first, i32 4, i32 0, i32 0)
  call void @wait_for_all()
  %in.first = getelementptr i32, ptr addrspace(3) @first, i32 %partner
  %x = load i32, ptr addrspace(3) %in.first
  call void @wait_for_all()
  %from.second = getelementptr i32, ptr addrspace(1) %from.first, i32 1000
  %to.second = getelementptr i32, ptr addrspace(3) @second, i32 %half
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from.second, ptr addrspace(3) %to.second, i32 4, i32 0, i32 0)
  call void @wait_for_all()
  %in.second = getelementptr i32, ptr addrspace(3) @second, i32 %partner
  %y = load i32, ptr addrspace(3) %in.second
  %sum = add i32 %x, %y
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
