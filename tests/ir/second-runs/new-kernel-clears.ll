; @z must start as zeros. A kernel that is added after the lowering reaches it through @f. Right: that kernel clears it,
; whether or not an earlier one reached it, and no kernel clears it twice.
; RUN: split-file-22 %s %t
; RUN: cd %t && sed "s/define void @f/define internal void @f/" library.ll > internal.ll
; RUN: later() { cat $1 $2 | ldslower - --zero-init --strategy $3 --verify none -o first.ll && cat first.ll new.ll | ldslower - --strategy $3 --verify none -o second.ll && execute %t/second.ll --count 1 --expect 1 && test $(grep -c "call void @ldslower.clear" second.ll) = $4; }
; RUN: later library.ll /dev/null auto 1 && later internal.ll /dev/null kernel 1
; RUN: later library.ll caller.ll auto 2 && later library.ll caller.ll table 2 && later internal.ll caller.ll module 2
; RUN: later internal.ll user.ll auto 2 && later library.ll user.ll kernel 2

;--- library.ll
target triple = "amdgcn-amd-amdhsa"
@z = internal addrspace(3) global [300 x i32] zeroinitializer

define void @f(ptr addrspace(1) %out, i32 %i) #0 {
  %zero = load i32, ptr addrspace(3) @z
  %one = add i32 %zero, 1
  store i32 %one, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

;--- caller.ll
define amdgpu_kernel void @old(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

;--- user.ll
define amdgpu_kernel void @old(ptr addrspace(1) %out, i32 %i) #0 {
  %zero = load i32, ptr addrspace(3) @z
  %one = add i32 %zero, 1
  store i32 %one, ptr addrspace(1) %out
  ret void
}

;--- new.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}
