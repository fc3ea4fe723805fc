; No barrier keeps the next trip's store from overtaking slow readers.
; RUN: not ldslower lint %s --mcpu gfx1100 | filecheck %s
; RUN: ldslower %s --mcpu gfx1100 --verify none -o %t.ll && not ldslower lint %t.ll --mcpu gfx1100 | holds "'pivot'.*\[race\]"
; CHECK: missing-barrier-in-loop.ll:19:1: {{.*}}write{{.*}}'pivot'{{.*}}read{{.*}}.ll:25:
; CHECK-SAME: work-item 1 {{.*}}byte 0{{.*}}work-item 32 {{.*}}%n = {{.*}} [race]
target triple = "amdgcn-amd-amdhsa"
@pivot = internal addrspace(3) global float poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="1024,1024" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr float, ptr addrspace(1) %io, i32 %t
  br label %trip
trip:
  %i = phi i32 [ 0, %entry ], [ %next, %read ]
  %v = load float, ptr addrspace(1) %g
  %mine = icmp eq i32 %t, %i
  br i1 %mine, label %write, label %read
write:
  store float %v, ptr addrspace(3) @pivot
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %c = load float, ptr addrspace(3) @pivot
  %r = fmul float %v, %c
  store float %r, ptr addrspace(1) %g
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %trip, label %done
done:
  ret void
}
