; LLVM's call-site splitting copies a call into both sides of the branch before it, with the few instructions in front
; of it, and does not notice if one is a barrier. The first wave would then pass two barriers, and the others one.
; Right: the barrier that lets @b reuse the bytes of @a is still a single one after that pass, whether it is new, the
; kernel's own, or a callee's.
; RUN: is_single() { ldslower - -v -o %t.ll 2>&1 | grep '@k: 40000 bytes' && for passes in callsite-splitting inline,function\(callsite-splitting\); do opt-22 -S -passes=$passes %t.ll | filecheck %s || return; done; }
; RUN: is_single < %s && opt-22 -O2 %t.ll | opt-22 -S -passes=callsite-splitting | filecheck %s
; RUN: sed 's/^  ; OWN://' %s | is_single
; RUN: sed 's/^  ; CALLEE://' %s | is_single

; CHECK: define amdgpu_kernel void @k
; CHECK: call void {{@llvm.amdgcn.s.barrier|@synchronise}}()
; CHECK-NOT: call void {{@llvm.amdgcn.s.barrier|@synchronise}}()

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [10000 x i32] poison, align 4
@b = internal addrspace(3) global [10000 x i32] poison, align 4

define internal void @synchronise() convergent #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal void @second(ptr addrspace(1) %out, i32 %t, i32 %i) noinline #0 {
  %own = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %own
  %any = getelementptr i32, ptr addrspace(3) @b, i32 %i
  %value = load i32, ptr addrspace(3) %any
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %own
  %is.first = icmp eq i32 %t, 0
  br i1 %is.first, label %first, label %join
first:
  %any = getelementptr i32, ptr addrspace(3) @a, i32 %i
  %value = load i32, ptr addrspace(3) %any
  store volatile i32 %value, ptr addrspace(1) %out
  br label %join
join:
  ; OWN: fence syncscope("workgroup") release
  ; OWN: call void @llvm.amdgcn.s.barrier()
  ; OWN: fence syncscope("workgroup") acquire
  ; CALLEE: call void @synchronise()
  call void @second(ptr addrspace(1) %out, i32 %t, i32 %i)
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
