; Wave 1 waits until wave 0 signals, through a weak callee that is marked nosync.
; Right: no barrier is added between the wait and the signal; it would hang the group.
; RUN: ldslower %s --no-lds-in '*' -o - | filecheck %s

; CHECK-NOT: s.barrier
; CHECK: "amdgpu-lds-size"="32768"

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [4096 x i32] poison, align 16
@b = internal addrspace(3) global [4096 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
entry:
  %tmp = alloca i32, align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = getelementptr inbounds i32, ptr addrspace(1) %out, i32 512
  %consumer = icmp uge i32 %t, 64
  br i1 %consumer, label %spin, label %work
spin:
  %f = call i32 @peek(ptr addrspace(1) %flag)
  %zero = icmp eq i32 %f, 0
  br i1 %zero, label %spin, label %work
work:
  fence syncscope("workgroup") acquire
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %pa, align 4
  %x = load i32, ptr addrspace(3) %pa, align 4
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %t
  store i32 %x, ptr addrspace(3) %pb, align 4
  %y = load i32, ptr addrspace(3) %pb, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %y, ptr addrspace(1) %o, align 4
  %first = icmp eq i32 %t, 0
  br i1 %first, label %set, label %done
set:
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  br label %done
done:
  ret void
}
define weak i32 @peek(ptr addrspace(1) %p) nosync nounwind #0 {
  %v = load atomic i32, ptr addrspace(1) %p syncscope("workgroup") monotonic, align 4
  ret i32 %v
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
