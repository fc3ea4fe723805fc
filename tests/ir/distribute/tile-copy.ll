; A 56x32 tile of floats is copied once by the group, 128 bits at a time. The barrier that follows it is reused.
; RUN: ldslower %s --distribute -o - | llc-22 -mcpu=gfx942 | filecheck %s

; CHECK-LABEL: tile:
; CHECK:       s_barrier
; CHECK-NOT:   ds_write
; CHECK:       global_load_dwordx4
; CHECK:       ds_write_b128
; CHECK-NOT:   ds_write
; CHECK:       s_barrier
; CHECK-NOT:   s_barrier
; CHECK:       s_endpgm

target triple = "amdgcn-amd-amdhsa"

@tile.lds = internal addrspace(3) global [56 x [32 x float]] poison, align 4

define amdgpu_kernel void @tile(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 !reqd_work_group_size !0 {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 4 @tile.lds, ptr addrspace(1) align 4 %in, i64 7168, i1 false)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [7 x float], ptr addrspace(3) @tile.lds, i32 %id
  %value = load float, ptr addrspace(3) %from
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %value, ptr addrspace(1) %to
  ret void
}

declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3), ptr addrspace(1), i64, i1)
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" "uniform-work-group-size"="true" }

!0 = !{i32 256, i32 1, i32 1}
