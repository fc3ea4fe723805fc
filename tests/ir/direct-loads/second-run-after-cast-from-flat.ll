; HIP passes LDS as a flat pointer, and casts it back for a direct-to-LDS load. The address that we give the load is
; computed from that cast, so it is no address by number.
; Right: a second run changes nothing, and in particular adds no guard.
; RUN: cases %s --verify ir

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [128 x i32] poison, align 4
define internal void @fill(ptr addrspace(1) %in, ptr %flat) noinline optnone #0 {
  %lds = addrspacecast ptr %flat to ptr addrspace(3)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) %lds, i32 4, i32 0, i32 0)
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %in) noinline optnone #0 {
  %private = alloca i32, align 4, addrspace(5)
  call void @fill(ptr addrspace(1) %in, ptr addrspacecast (ptr addrspace(3) @a to ptr))
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
