; A common variable is cleared like any other. A kernel with convergence tokens cannot get the barrier that this needs.
; RUN: ldslower %s --zero-init -o %t.ll && execute %t.ll --count 1 --expect 1
; RUN: sed 's/^ *; TOKEN://' %s | not ldslower - --zero-init --verify none -o %t.ll 2>&1 | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK: @k uses convergence control tokens
@z = common addrspace(3) global [300 x i32] zeroinitializer

define void @f(ptr addrspace(1) %out, i32 %i) #0 {
  %zero = load i32, ptr addrspace(3) @z
  %one = add i32 %zero, 1
  store i32 %one, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  ; TOKEN: %entry = call token @llvm.experimental.convergence.entry()
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }
