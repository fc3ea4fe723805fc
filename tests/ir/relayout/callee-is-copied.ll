; @get reads past a pointer into the middle of @tile, and also serves @plain, which keeps its layout.
; RUN: ldslower %s --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %s --expect '100 + (t ^ 1)' --cycles 0.35
; CHECK-NOT: @plain
; CHECK: @tile is remapped

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
@plain = internal addrspace(3) global [64 x i32] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mine = getelementptr i32, ptr addrspace(3) @plain, i32 %t
  store i32 100, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %middle = getelementptr i32, ptr addrspace(3) @tile, i32 40
  %flat = addrspacecast ptr addrspace(3) %middle to ptr
  %start = shl i32 %partner, 5
  %index = sub i32 %start, 40
  %first = call i32 @get(ptr %flat, i32 %index)
  %second = call i32 @get(ptr addrspacecast (ptr addrspace(3) @plain to ptr), i32 %partner)
  %value = add i32 %first, %second
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

define internal i32 @get(ptr %base, i32 %index) noinline {
  %cell = getelementptr inbounds i32, ptr %base, i32 %index
  %value = load i32, ptr %cell
  ret i32 %value
}
