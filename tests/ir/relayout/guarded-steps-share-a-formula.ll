; No guarded step dominates another, so llc would compute the swizzle again in each. It is computed once, above them.
; RUN: ldslower %s --relayout --mcpu gfx942 -o %t.ll
; RUN: filecheck %s < %t.ll
; RUN: emulate %t.ll --before %s --cycles 0.35
; CHECK: entry:
; CHECK: = xor
; CHECK: first:
; CHECK-NOT: = xor
; CHECK: ret void

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %writes = icmp ult i32 %t, 60
  br i1 %writes, label %first, label %after.first
first:
  store volatile i32 %t, ptr addrspace(3) %own
  br label %after.first
after.first:
  %overwrites = icmp ult i32 %t, 20
  br i1 %overwrites, label %second, label %after.second
second:
  store volatile i32 100, ptr addrspace(3) %own
  br label %after.second
after.second:
  %reads = icmp ult i32 %t, 50
  br i1 %reads, label %third, label %end
third:
  %value = load volatile i32, ptr addrspace(3) %own
  store i32 %value, ptr addrspace(1) %result
  br label %end
end:
  ret void
}
