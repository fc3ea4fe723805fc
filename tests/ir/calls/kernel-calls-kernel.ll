; clang 19 emits such a call when an OpenCL kernel calls a kernel. The callee runs in its caller's frame.
; Right: out[t] = t, also when the callee has a variable of its own. Across modules it is refused.
; RUN: split-file-22 %s %t
; RUN: for m in slices variable; do ldslower %t/$m.ll --always-lower --llc llc-19 -o %t/out.ll && ldslower check %t/out.ll && execute %t/out.ll --expect t || exit; done
; RUN: not ldslower %t/caller.ll %t/callee.ll --verify none --out-dir %t/o 2> %t/error && holds "@k .*kernel @inner" %t/error

;--- slices.ll
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x i32] poison, align 4
define amdgpu_kernel void @inner(ptr addrspace(1) %out, i32 %t, i32 %n) alwaysinline #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %i = and i32 %n, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 777, ptr addrspace(5) %p, align 4
  %j = urem i32 %n, 5
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %x = load i32, ptr addrspace(5) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 512
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  store volatile i32 %t, ptr addrspace(3) %p, align 4
  call amdgpu_kernel void @inner(ptr addrspace(1) %out, i32 %t, i32 %n)
  %x = load volatile i32, ptr addrspace(3) %p, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- variable.ll
target triple = "amdgcn-amd-amdhsa"
@own = internal addrspace(3) global i32 poison, align 4
@tile = internal addrspace(3) global [1024 x i32] poison, align 4
define amdgpu_kernel void @inner(ptr addrspace(1) %out, i32 %t, i32 %n) alwaysinline #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %i = and i32 %n, 3
  store volatile i32 555, ptr addrspace(3) @own
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 777, ptr addrspace(5) %p, align 4
  %j = urem i32 %n, 5
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %x = load i32, ptr addrspace(5) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 512
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  store volatile i32 %t, ptr addrspace(3) %p, align 4
  call amdgpu_kernel void @inner(ptr addrspace(1) %out, i32 %t, i32 %n)
  %x = load volatile i32, ptr addrspace(3) %p, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- caller.ll
target triple = "amdgcn-amd-amdhsa"
declare amdgpu_kernel void @inner()
define amdgpu_kernel void @k() {
  call amdgpu_kernel void @inner()
  ret void
}

;--- callee.ll
target triple = "amdgcn-amd-amdhsa"
@own = internal addrspace(3) global i32 poison
define amdgpu_kernel void @inner() {
  store volatile i32 1, ptr addrspace(3) @own
  ret void
}
