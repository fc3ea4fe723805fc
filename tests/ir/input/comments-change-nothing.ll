; Comments that name intrinsics and keywords, and 70 KB of others.
; Right: the same output, apart from those lines.
; RUN: ldslower %s --zero-init -o - | grep -v '^ *;' > %t.plain.ll
; RUN: (grep -v '^;' %s | sed '/item = call/q'; echo ' ; call token @llvm.experimental.convergence.entry() alloca label barrier atomic volatile musttail call void asm addrspacecast'; yes ' ; a comment of some length' | head -n 2700 || true; grep -v '^;' %s | sed '1,/item = call/d') > %t.long.ll
; RUN: ldslower %t.long.ll --zero-init -o - | grep -v '^ *;' | cmp - %t.plain.ll && holds '"amdgpu-lds-size"="644"' %t.plain.ll

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [160 x i32] poison, align 4
@b = internal addrspace(3) global [160 x i32] poison, align 4
@zero = internal addrspace(3) global i32 0, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %item
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  store i32 %n, ptr %flat, align 4
  %x = load i32, ptr addrspace(3) @a, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %x, ptr addrspace(3) @b, align 4
  %y = load i32, ptr addrspace(3) @b, align 4
  %z = load i32, ptr addrspace(3) @zero, align 4
  %both = add i32 %y, %z
  store i32 %both, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
