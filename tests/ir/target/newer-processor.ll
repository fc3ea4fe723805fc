; A processor that is not in the table.
; Right: an error without --max-lds. With it, the tightest frame, and no alloca moves.
; RUN: not ldslower %s -o %t.ll 2>&1 | holds 'gfx1410.*--max-lds'
; RUN: ldslower %s --max-lds 400000 -o %t.ll 2>&1 | holds 'gfx1410.*newer' && filecheck %s < %t.ll
; RUN: ldslower %s --max-lds 400000 -o %t.ll -v 2>&1 | not holds 'occupancy up to'
; RUN: not ldslower %s --max-lds 16 -o %t.ll 2>&1 | holds 'needs 32 bytes'

; CHECK: %own = alloca
; CHECK: "amdgpu-lds-size"="32"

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
attributes #0 = { "target-cpu"="gfx1410" "amdgpu-flat-work-group-size"="64,64" }
