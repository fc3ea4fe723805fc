; LDS would allow 8 waves in @small and 3 in @large, but the registers of both allow only 3.
; Right: the report gives 3 and names the registers. Only without llc's figures does it advise freeing bytes.
; RUN: ldslower report %s | filecheck %s
; RUN: ldslower report %s --verify none | filecheck %s --check-prefix UNCOMPILED
; CHECK: small 1024 3 168 VGPRs -
; CHECK: large 20480 3 LDS, 168 VGPRs -
; CHECK: capped 20480 2 waves-per-eu -
; UNCOMPILED: small 1024 <= 8 - -
; UNCOMPILED: large 20480 <= 3 LDS free 4096 for 4
target triple = "amdgcn-amd-amdhsa"
@few = internal addrspace(3) global [1024 x i8] poison, align 4
@many = internal addrspace(3) global [20480 x i8] poison, align 4

define amdgpu_kernel void @small() #0 {
  store volatile i8 1, ptr addrspace(3) @few
  call void asm sideeffect "", "~{v167}"()
  ret void
}

define amdgpu_kernel void @large() #0 {
  store volatile i8 1, ptr addrspace(3) @many
  call void asm sideeffect "", "~{v167}"()
  ret void
}

define amdgpu_kernel void @capped() #0 "amdgpu-waves-per-eu"="1,2" {
  store volatile i8 1, ptr addrspace(3) @many
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
