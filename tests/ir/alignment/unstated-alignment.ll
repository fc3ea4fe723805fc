; opt -O2 takes a definition without `align` to have its preferred alignment, 16 here.
; Right: @b lies at a multiple of 16. With one work-item, out is 3, 103.
; RUN: for s in auto table; do opt-22 -O2 -S %s | ldslower - --strategy $s -o %t.ll && execute %t.ll --group 1 --count 2 --expect '3 + 100 * t' || exit; done
; RUN: ldslower %s --no-super-align -o - | holds '"amdgpu-lds-size"="20\(52\|60\)"'

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [257 x i32] poison
@b = internal addrspace(3) global [255 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %v = load <4 x i32>, ptr addrspace(1) %in, align 4
  %w = add <4 x i32> %v, splat (i32 100)
  store <4 x i32> %v, ptr addrspace(3) @a, align 4
  store <4 x i32> %w, ptr addrspace(3) @b, align 4
  %i = and i32 %n, 3
  %off = shl i32 %i, 2
  %ba = ptrtoint ptr addrspace(3) @a to i32
  %aa = add i32 %ba, %off
  %pa = inttoptr i32 %aa to ptr addrspace(3)
  %x = load i32, ptr addrspace(3) %pa, align 4
  %bb = ptrtoint ptr addrspace(3) @b to i32
  %ab = add i32 %bb, %off
  %pb = inttoptr i32 %ab to ptr addrspace(3)
  %y = load i32, ptr addrspace(3) %pb, align 4
  store i32 %x, ptr addrspace(1) %out, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 1
  store i32 %y, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
