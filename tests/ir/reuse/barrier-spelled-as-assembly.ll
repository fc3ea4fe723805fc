; Two phases, parted by a barrier in inline assembly, as MLIR emits for gfx908.
; Right: the over-limit error names the assembly as the reason why the tiles cannot share.
; RUN: not ldslower %s --mcpu gfx908 -o %t.ll 2> %t.txt && filecheck %s < %t.txt

; CHECK: needs 80000 bytes
; CHECK: cannot share bytes
; CHECK-NEXT: @a, @b: {{.*}}inline assembly

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [10000 x i32] poison, align 16
@b = internal addrspace(3) global [10000 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %io, i32 %n) "amdgpu-flat-work-group-size"="256,256" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %u = xor i32 %t, %n
  %g = getelementptr i32, ptr addrspace(1) %io, i32 %t
  %pa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  store i32 %t, ptr addrspace(3) %pa
  fence syncscope("workgroup") release, !mmra !0
  call void asm sideeffect "s_barrier", ""() convergent
  fence syncscope("workgroup") acquire, !mmra !0
  %qa = getelementptr i32, ptr addrspace(3) @a, i32 %u
  %x = load i32, ptr addrspace(3) %qa
  fence syncscope("workgroup") release, !mmra !0
  call void asm sideeffect "s_barrier", ""() convergent
  fence syncscope("workgroup") acquire, !mmra !0
  %pb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %x, ptr addrspace(3) %pb
  fence syncscope("workgroup") release, !mmra !0
  call void asm sideeffect "s_barrier", ""() convergent
  fence syncscope("workgroup") acquire, !mmra !0
  %qb = getelementptr i32, ptr addrspace(3) @b, i32 %u
  %y = load i32, ptr addrspace(3) %qb
  store i32 %y, ptr addrspace(1) %g
  ret void
}
!0 = !{!"amdgpu-synchronize-as", !"local"}
