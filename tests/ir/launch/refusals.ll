; Right: a pattern that matches nothing, or that contradicts the kernel, is an error.
; RUN: not ldslower %s --launch 'scan*=64' -o %t.ll 2>&1 | holds "'scan.'.*--launch.*no kernel"
; RUN: not ldslower %s --dynamic-lds 'scan=64' -o %t.ll 2>&1 | holds "'scan'.*--dynamic-lds.*no kernel"
; RUN: not ldslower %s --launch 'sort*=64x32' -o %t.ll 2>&1 | holds 'allows 1 to 1024 work-items'
; RUN: not ldslower %s --launch 'fixed=64' -o %t.ll 2>&1 | holds 'requires 8x8x1' && test ! -e %t.ll

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [8 x i32] poison, align 4
define amdgpu_kernel void @_Z4sortILi4EEvPi(ptr addrspace(1) %out) #0 {
  %own = alloca { i32, [4 x i32] }, align 4, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %item, 3
  %flat = addrspacecast ptr addrspace(5) %own to ptr
  %mine = getelementptr inbounds i32, ptr %flat, i32 %index
  store i32 %item, ptr %mine
  store volatile i32 1, ptr addrspace(3) @tile
  %value = load i32, ptr %mine
  store i32 %value, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @fixed() #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,1024" }
