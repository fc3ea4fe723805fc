; Right: a kernel with LDS may call the device libraries and OpenCL's builtins, but not their collectives, which have
; LDS of their own, nor any other function that is missing, unless the user vouches for it.
; RUN: ldslower %s --verify ir -o - | holds amdgpu-lds-size
; RUN: for name in _Z21work_group_reduce_addi __ockl_wgred_add_i32 _Z8get_tilei mine; do \
; RUN:   sed "s/_Z3absi/$name/" %s > %t.ll && not ldslower %t.ll --verify none -o %t.out 2>&1 | grep "@$name" || exit; done
; RUN: ldslower %t.ll --verify none --no-lds-in 'mi*' -o - | holds amdgpu-lds-size
; RUN: ldslower %t.ll --verify none --whole-program -o - | holds amdgpu-lds-size
; RUN: ldslower report %t.ll --verify none | grep tile

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x i32] poison, align 4
declare i64 @__ockl_get_local_id(i32)
declare float @__ocml_exp_f32(float)
declare void @_Z7barrierj(i32)
declare i32 @_Z3absi(i32)

define amdgpu_kernel void @k(i32 %n, float %x) "target-cpu"="gfx942" {
  %t = call i64 @__ockl_get_local_id(i32 0)
  %e = call float @__ocml_exp_f32(float %x)
  %a = call i32 @_Z3absi(i32 %n)
  %at = getelementptr inbounds i32, ptr addrspace(3) @tile, i64 %t
  store volatile i32 %a, ptr addrspace(3) %at, align 4
  call void @_Z7barrierj(i32 1)
  ret void
}
