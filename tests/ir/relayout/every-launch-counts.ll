; Work-item (x, y) reads word 32 * x + y. A column of 32 wants a remap, and a row of 32 has no conflict to begin with.
; The search sees the conflict whichever launch has it. A remap that is kept adds cycles at no launch.
; RUN: ldslower %s --relayout --assume-launch k=1x32 --assume-launch k=32x1 -v -o %t.ll 2>&1 | holds 'is remapped'
; RUN: emulate %t.ll --before %s --group 32x1 --cycles 0.07
; RUN: emulate %t.ll --before %s --group 1x32 --cycles 1

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [32 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx942" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %cell = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %x, i32 %y
  %t = add i32 %x, %y
  store volatile i32 %t, ptr addrspace(3) %cell, align 4
  %value = load volatile i32, ptr addrspace(3) %cell, align 4
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %to
  ret void
}
