; @z and @a could share bytes, but both fit in one granule anyway.
; Right: LLVM's layout and LLVM's machine code. With larger arrays, they share.
; RUN: ldslower %s -o %t.ll && same_code %s %t.ll && ldslower check %t.ll && filecheck %s < %t.ll
; RUN: sed 's/\[1[79] x i32/[200 x i32/' %s | ldslower - --verify none -o - | holds '"amdgpu-lds-size"="801"'

; CHECK: %llvm.amdgcn.kernel.k.lds.t = type { [19 x i32], i8, [3 x i8], [17 x i32] }
; CHECK: "amdgpu-lds-size"="148"

target triple = "amdgcn-amd-amdhsa"
@z = internal addrspace(3) global [17 x i32] poison, align 4
@a = internal addrspace(3) global [19 x i32] poison, align 4
@flag = internal addrspace(3) global i8 poison, align 1
define amdgpu_kernel void @k(ptr addrspace(1) %out) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %item, 15
  %other = xor i32 %low, 1
  %z.mine = getelementptr inbounds i32, ptr addrspace(3) @z, i32 %low
  store i32 %low, ptr addrspace(3) %z.mine
  store volatile i8 1, ptr addrspace(3) @flag
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %z.other = getelementptr inbounds i32, ptr addrspace(3) @z, i32 %other
  %x = load i32, ptr addrspace(3) %z.other
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.mine = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %low
  store i32 %x, ptr addrspace(3) %a.mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %y = load i32, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @a, i32 8)
  %out.mine = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %y, ptr addrspace(1) %out.mine
  ret void
}
