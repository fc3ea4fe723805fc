; Stripping takes the names of our struct and table away.
; Right: out[t] = 100 + t, and the second run changes nothing.
; RUN: ldslower %s --strategy table -o - | opt-22 -passes=strip -S -o %t.stripped.ll
; RUN: ldslower %t.stripped.ll -o %t.ll && execute %t.ll --expect '100 + t' && cmp %t.ll %t.stripped.ll

target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global [64 x i32] poison, align 4
define i32 @get(i32 %i) noinline #0 {
  %p = getelementptr inbounds i32, ptr addrspace(3) @v, i32 %i
  %x = load i32, ptr addrspace(3) %p, align 4
  ret i32 %x
}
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
