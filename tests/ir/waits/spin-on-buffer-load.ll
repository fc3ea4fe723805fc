; Wave 1 waits until wave 0 signals, through a volatile buffer load.
; Right: no barrier is added between the wait and the signal; it would hang the group.
; RUN: ldslower %s -o - | filecheck %s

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
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %flag, i16 0, i64 4, i32 131072)
  call void @llvm.amdgcn.s.sleep(i32 1)
  %f = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 0, i32 0, i32 -2147483647) ; volatile | glc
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

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
