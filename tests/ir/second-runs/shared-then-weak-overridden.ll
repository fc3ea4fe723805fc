; The link replaces the weak @hook by one that writes @a while @b holds a value.
; Right: out[t] = t. If the first run was told that nothing else would be linked, the second refuses.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll --no-lds-in '*' -o - | llvm-link-22 -S - %t/b.ll | ldslower - -o %t/out.ll && execute %t/out.ll --group 128 --expect t
; RUN: ldslower %t/a.ll --whole-program --strategy table -o - | llvm-link-22 -S - %t/b.ll | not ldslower - -o %t/out.ll 2> %t/error && filecheck %s < %t/error
; RUN: sed 's/call void @hook(/%f = load ptr, ptr addrspace(1) %in\n call void %f(/' %t/a.ll | ldslower - --strategy table -o - | holds '"amdgpu-lds-size"="32768"'

; CHECK: @hook{{.*}}original modules

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [4096 x i32] poison, align 4
@b = internal addrspace(3) global [4096 x i32] poison, align 4
define i32 @via_a(i32 %t, i32 %x) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  store i32 %x, ptr addrspace(3) %p, align 4
  call void @sync()
  %u = xor i32 %t, 1
  %q = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %u
  %y = load i32, ptr addrspace(3) %q, align 4
  call void @sync()
  ret i32 %y
}
define weak void @hook(i32 %t) #0 {
  ret void
}
define internal void @sync() convergent #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @via_a(i32 %t, i32 %t)
  %p = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  store i32 %x, ptr addrspace(3) %p, align 4
  call void @hook(i32 %t)
  call void @sync()
  %u = xor i32 %t, 1
  %q = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %u
  %y = load i32, ptr addrspace(3) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { convergent "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,128" }

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
declare i32 @via_a(i32, i32) #0
define void @hook(i32 %t) #0 {
  %x = call i32 @via_a(i32 %t, i32 777)
  ret void
}
attributes #0 = { convergent "target-cpu"="gfx90a" }
