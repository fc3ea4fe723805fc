; Lowered apart, @k has its own copy of @v, and @get reads the one with a fixed address.
; Right: a refusal.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll --no-lds-in '*' -o %t/a1.ll && ldslower %t/b.ll -o %t/b1.ll
; RUN: not llvm-link-22 -S %t/a1.ll %t/b1.ll 2>&1 | grep "one ldslower command" > /dev/null
; RUN: not ldslower %t/a1.ll %t/b1.ll --out-dir %t/o 2> %t/error && filecheck %s < %t/error

; CHECK: original modules

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@v = linkonce_odr addrspace(3) global [64 x i32] poison, align 4
declare i32 @get(i32) #0
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @v, i32 %t
  %w = add i32 %t, 100
  store i32 %w, ptr addrspace(3) %p, align 4
  %x = call i32 @get(i32 %t)
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
@v = linkonce_odr addrspace(3) global [64 x i32] poison, align 4
@big = internal addrspace(3) global [128 x i32] poison, align 4
define i32 @get(i32 %i) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @v, i32 %i
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
define void @put(i32 %i) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @big, i32 %i
  store volatile i32 1, ptr addrspace(3) %p, align 4
  ret void
}
define amdgpu_kernel void @k2(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  call void @put(i32 %n)
  %x = call i32 @get(i32 %n)
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
