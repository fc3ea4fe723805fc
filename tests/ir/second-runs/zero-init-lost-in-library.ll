; A library's zeroed variable waits for a kernel, and is optimised meanwhile.
; Right: out[t] = 100. With only a poison initializer, opt would fold the load to 1.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/a.ll --zero-init -o - | opt-22 -O2 | llvm-link-22 -S - %t/b.ll | ldslower - --zero-init -o %t/out.ll && execute %t/out.ll --expect 100

;--- a.ll
target triple = "amdgcn-amd-amdhsa"
@seen = internal addrspace(3) global i32 0, align 4
define void @mark() noinline #0 {
  store i32 1, ptr addrspace(3) @seen, align 4
  ret void
}
define i32 @was_marked() noinline #0 {
  %x = load i32, ptr addrspace(3) @seen, align 4
  ret i32 %x
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- b.ll
target triple = "amdgcn-amd-amdhsa"
declare i32 @was_marked() #0
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @was_marked()
  %y = add i32 %x, 100
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
