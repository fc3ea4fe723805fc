; A null LDS pointer is address 0, unlike C's, and here @pin lies there. Remapping @tile would scramble the read of @pin.
; RUN: ldslower %s --relayout --mcpu gfx942 -o %t.ll && emulate %t.ll --expect t
; RUN: cases %s --relayout --verify none | filecheck %s
; CHECK: @tile stays: {{.*}}@k{{.*}}other memory

target triple = "amdgcn-amd-amdhsa"
@pin = internal addrspace(3) global [64 x i32] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %word = getelementptr inbounds i32, ptr addrspace(3) @pin, i32 %t
  store volatile i32 %t, ptr addrspace(3) %word
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store volatile i32 %t, ptr addrspace(3) %own
  %is_low = icmp eq i32 %n, 3
  %either = select i1 %is_low, ptr addrspace(3) null, ptr addrspace(3) @tile
  %cell = getelementptr i32, ptr addrspace(3) %either, i32 %t
  %value = load volatile i32, ptr addrspace(3) %cell
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
