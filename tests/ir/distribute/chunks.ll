; Markers need no option. Each of 32 lanes gathers, doubles and scatters four floats, with one load and one store.
; RUN: ldslower %s --mcpu gfx1100 -o - | llc-22 -mcpu=gfx1100 | filecheck %s

; CHECK-LABEL: chunks:
; CHECK:       v_mbcnt_lo
; CHECK:       global_load_b128
; CHECK-NOT:   global_load
; CHECK:       global_store_b128
; CHECK-NOT:   global_store
; CHECK:       s_endpgm

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @chunks(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %table) #0 {
  %offsets = load <32 x i32>, ptr addrspace(1) %table, align 4
  %mask = icmp sge <32 x i32> %offsets, zeroinitializer
  %values = call <128 x float> @ldslower.gather.rows(ptr addrspace(1) %in, <32 x i32> %offsets, <32 x i1> %mask)
  %doubled = fadd fast <128 x float> %values, %values
  call void @ldslower.scatter.rows(<128 x float> %doubled, ptr addrspace(1) %out, <32 x i32> %offsets, <32 x i1> %mask)
  ret void
}

declare <128 x float> @ldslower.gather.rows(ptr addrspace(1), <32 x i32>, <32 x i1>)
declare void @ldslower.scatter.rows(<128 x float>, ptr addrspace(1), <32 x i32>, <32 x i1>)

attributes #0 = { "amdgpu-flat-work-group-size"="32,32" "uniform-work-group-size"="true" }
