; From gfx103x on LDS is handed out in blocks of 1024 bytes. Five groups of 22784 bytes fit, and five of 25856 do not.
; RUN: for cpu in gfx1030 gfx1100 gfx1200; do ldslower %s --mcpu $cpu --verify none -o - | filecheck %s || exit 1; done
; RUN: ldslower %s --mcpu gfx1010 --verify none -o - | not holds '^ *%a = alloca'
; CHECK: %a = alloca
; CHECK: "amdgpu-lds-size"="22784"

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [5696 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i32 %j) "amdgpu-flat-work-group-size"="256,256" {
  %a = alloca [3 x i32], align 4, addrspace(5)
  %f = addrspacecast ptr addrspace(5) %a to ptr
  %p = getelementptr i32, ptr %f, i32 %i
  store i32 7, ptr %p
  %q = getelementptr i32, ptr %f, i32 %j
  %v = load i32, ptr %q
  %l = getelementptr i32, ptr addrspace(3) @tile, i32 %v
  %r = atomicrmw add ptr addrspace(3) %l, i32 1 syncscope("workgroup") monotonic
  store i32 %r, ptr addrspace(1) %out
  ret void
}
