; Two kernels with frames of different sizes share a callee, which passes a number through static and dynamic LDS.
; Right: each work-item gets the number of its partner in the other wave, under every strategy and with both llcs.
; RUN: for s in auto table module; do ldslower %s --verify none --strategy $s -o %t.ll && emulate %t.ll --kernel small large --group 128 --dynamic 512 --expect '2 * (t ^ 64) + 1' || exit; done
; RUN: ldslower %s --verify none -o %t.ll && emulate %t.ll --before %s --llc llc-19 --kernel small large --group 128 --dynamic 512

target triple = "amdgcn-amd-amdhsa"

@static = internal addrspace(3) global [128 x i32] poison, align 4
@own = internal addrspace(3) global [300 x i32] poison, align 16
@dynamic = external addrspace(3) global [0 x i32], align 4

define internal i32 @exchange(i32 %t) noinline #0 {
  %to.static = getelementptr i32, ptr addrspace(3) @static, i32 %t
  %to.dynamic = getelementptr i32, ptr addrspace(3) @dynamic, i32 %t
  store i32 %t, ptr addrspace(3) %to.static
  store i32 %t, ptr addrspace(3) %to.dynamic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 64
  %from.static = getelementptr i32, ptr addrspace(3) @static, i32 %partner
  %from.dynamic = getelementptr i32, ptr addrspace(3) @dynamic, i32 %partner
  %first = load i32, ptr addrspace(3) %from.static
  %second = load i32, ptr addrspace(3) %from.dynamic
  %sum = add i32 %first, %second
  ret i32 %sum
}

define amdgpu_kernel void @small(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 @exchange(i32 %t)
  %result = add i32 %sum, 1
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @large(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %kept = getelementptr i32, ptr addrspace(3) @own, i32 %t
  store volatile i32 1, ptr addrspace(3) %kept
  %sum = call i32 @exchange(i32 %t)
  %one = load volatile i32, ptr addrspace(3) %kept
  %result = add i32 %sum, %one
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %result, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
