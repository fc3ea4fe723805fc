; A function with convergence control tokens may hold no convergent call without one.
; Right: the variables share bytes, and the calls that protect the barrier from call-site splitting have its token.
; RUN: cases %s --verify ir --text | filecheck %s
; CHECK: @k: 4000 bytes
; CHECK-COUNT-4: {{^  call void @llvm.amdgcn.wave.barrier\(\) . "convergencectrl"}}(token %token)

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1000 x i32] poison, align 4
@b = internal addrspace(3) global [1000 x i32] poison, align 4
define internal void @f(ptr addrspace(1) %out, i32 %i) noinline #0 {
  store i32 %i, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) convergent #0 {
  %token = call token @llvm.experimental.convergence.entry()
  %pa = getelementptr i32, ptr addrspace(3) @a, i32 %i
  store i32 1, ptr addrspace(3) %pa
  %x = load i32, ptr addrspace(3) @a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier() [ "convergencectrl"(token %token) ]
  fence syncscope("workgroup") acquire
  %pb = getelementptr i32, ptr addrspace(3) @b, i32 %i
  store i32 %x, ptr addrspace(3) %pb
  %y = load i32, ptr addrspace(3) @b
  call void @f(ptr addrspace(1) %out, i32 %y)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
